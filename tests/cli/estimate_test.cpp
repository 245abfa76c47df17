// The error estimate of `odestep run`, and the digits that its summary shows.
#include <chrono>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace error_estimates {
namespace {

using nlohmann::json;

// The words after `name` on its line of a summary.
std::vector<std::string> words_after(const std::string& summary, const std::string& name) {
  const std::size_t start = summary.find('\n' + name + ' ');
  REQUIRE(start != std::string::npos);
  std::vector<std::string> words;
  for (std::string word : split(split(summary.substr(start + 1 + name.size()), '\n')[0], ' ')) {
    if (word.ends_with(',')) word.pop_back();
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

// One in the last place of a printed number.
double last_place(const std::string& number) {
  const std::vector<std::string> parts = split(number, 'e');
  const std::size_t point = parts[0].find('.');
  const int decimals =
      point == std::string::npos ? 0 : static_cast<int>(parts[0].size() - point - 1);
  return std::pow(10.0, (parts.size() > 1 ? std::stoi(parts[1]) : 0) - decimals);
}

TEST_CASE("the estimate is the true error, and the summary shows just the digits that it leaves",
          "[estimate]") {
  const Shell shell;
  std::mt19937 random(5);
  for (const std::string method :
       {"euler --step 1e-3", "heun --step 0.01", "rk4 --step 0.1", "trapezoid --step 0.02",
        "gauss4 --step 1", "tsit5 --rtol 1e-5", "dop853 --rtol 1e-6", "radau5 --rtol 1e-4",
        "rk4m --step 0.5 --rtol 1e-5", "tsit5 --max-step 0.1 --rtol 1e-3", "automatic"}) {
    const double size = std::pow(10.0, static_cast<int>(random() % 14) - 3);
    const double t = (random() % 2 == 0 ? 1 : -1) * static_cast<double>(2 + random() % 4);
    const std::string command = "odestep run circle --set y=" + json(size).dump() + ",0 --until " +
                                json(t).dump() + " --method " + method;
    const json result = json::parse(shell.run(command + " --json").out);
    const std::string summary = shell.run(command).out;
    INFO(command << '\n' << summary << result);
    const std::vector<double> exact{size * std::cos(t), size * std::sin(t)};
    REQUIRE(result["error_estimate"].size() == 2);
    const std::vector<double> y = result["y"];
    const double error = std::hypot(y[0] - exact[0], y[1] - exact[1]);
    for (std::size_t i = 0; i < 2; ++i) {
      const double estimate = result["error_estimate"][i];
      CHECK(std::abs(estimate - std::abs(y[i] - exact[i])) < 0.2 * error);
      const std::string shown = words_after(summary, "y").at(i);
      CHECK(std::abs(std::stod(shown) - exact[i]) <= last_place(shown));
      CHECK(last_place(shown) < 25 * error);
    }

    json without = result;
    without.erase("error_estimate");
    CHECK(json::parse(shell.run(command + " --json --no-estimate").out) == without);
    CHECK(std::stod(words_after(shell.run(command + " --no-estimate").out, "y").at(0)) == y[0]);
  }
}

TEST_CASE("P33: in chaos the summary shows no digit of the state, and says so", "[estimate]") {
  const Shell shell;
  const Finished chaos = shell.run("odestep run triple_pendulum --until 100");
  CHECK(chaos.status == 0);
  CHECK(has(chaos.out, "no digit"));
  CHECK(words_after(chaos.out, "q") == std::vector<std::string>{"?", "?", "?", "rad"});
  CHECK(words_after(chaos.out, "v") == std::vector<std::string>{"?", "?", "?", "rad/s"});
  const std::string early = shell.run("odestep run triple_pendulum --until 1").out;
  CHECK(!has(early, "no digit"));
  CHECK(last_place(words_after(early, "q").at(0)) < 1e-6);
}

TEST_CASE("a number that is zero within its error is not taken for chaos", "[estimate]") {
  const Shell shell;
  // After half a period the velocity is 0.
  const std::string turned = shell.run("odestep run oscillator --set zeta=0 --until 0.5").out;
  INFO(turned);
  CHECK(std::stod(words_after(turned, "v").at(0)) == 0);
  CHECK(last_place(words_after(turned, "v").at(0)) < 1e-7);
  CHECK(words_after(turned, "q").at(0).starts_with("-0.01000"));
  CHECK(words_after(shell.run("odestep run circle --until 0").out, "y") ==
        std::vector<std::string>{"1", "0"});
}

TEST_CASE("a shot has an estimate too", "[estimate]") {
  const Shell shell;
  const json exact =
      json::parse(shell.run("odestep run siege --rtol 1e-12 --no-estimate --json").out);
  CHECK(!exact.contains("error_estimate"));
  for (const std::string method : {"rk4 --step 0.02", "tsit5 --rtol 1e-3"}) {
    const json shot = json::parse(shell.run("odestep run siege --json --method " + method).out);
    const std::string summary = shell.run("odestep run siege --method " + method).out;
    INFO(summary << shot);
    const double error = std::abs(shot["range"].get<double>() - exact["range"].get<double>());
    REQUIRE(shot["error_estimate"].size() == 3);
    CHECK(std::abs(shot["error_estimate"][0].get<double>() / error - 1) < 0.3);
    const std::string shown = words_after(summary, "range").at(0);
    CHECK(std::abs(std::stod(shown) - exact["range"].get<double>()) <= last_place(shown));
  }
}

TEST_CASE("a second run that fails confirms no digit, and leaves the files and the JSON",
          "[estimate]") {
  const Shell shell;
  // The softening spring lets the mass escape in finite time, which Euler's method is late to see.
  const std::string command =
      "odestep run duffing --set omega0=1 --set a=-1 --set q=2 --method euler --step 0.1 "
      "--until 1.8";
  const json alone = json::parse(shell.run(command + " --no-estimate --json").out);
  const Finished finished = shell.run(command + " --json --csv run.csv");
  CHECK(finished.status == 0);
  CHECK(has(finished.err, "the second run failed"));
  const json result = json::parse(finished.out);
  CHECK(result["status"] == "ok");
  CHECK(result["q"] == alone["q"]);
  CHECK(result["error_estimate"] == json{nullptr, nullptr});
  CHECK(shell.files() == std::vector<std::string>{"run.csv"});
  const std::string summary = shell.run(command).out;
  CHECK(has(summary, "no digit is confirmed: the second run failed"));
  CHECK(words_after(summary, "q").at(0) == "?");
}

TEST_CASE("Ctrl-C in the second run leaves the first run's files and report", "[estimate]") {
  const Shell shell;
  const pid_t process = shell.start(
      "exec odestep run circle --method euler_doubling --rtol 1e-9 --until 10 --every 5 --csv "
      "run.csv --json");
  for (int wait = 0; wait < 60'000 && !std::filesystem::exists(shell.path("run.csv")); ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(50));  // for the second run to start
  kill(process, SIGINT);
  const Finished finished = shell.wait_for(process);
  CHECK(finished.status == 128 + SIGINT);
  const json result = json::parse(finished.out);
  CHECK(std::abs(result["y"][0].get<double>() - std::cos(10.0)) < 1e-3);
  CHECK(has(result["estimate_message"], "interrupted"));
}

}  // namespace
}  // namespace error_estimates
