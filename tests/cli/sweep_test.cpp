// `odestep sweep`.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace sweep_cli {
namespace {

using Lines = std::vector<std::string>;

nlohmann::json printed_by(const std::string& arguments, int status = 0) {
  const Finished finished = Shell().run("odestep " + arguments + " --json");
  INFO(arguments << '\n' << finished.err);
  REQUIRE(finished.status == status);
  return nlohmann::json::parse(finished.out);
}

const std::string long_sweep =
    "exec odestep sweep circle --vary 'y[0]=1:2:1000000' --report 'y[1]' --until 100 --threads 2";

}  // namespace

TEST_CASE("a sweep gives the closed form, with the last key varying fastest", "[sweep]") {
  const std::string sweep =
      "sweep oscillator --set zeta=0 --until 2 --vary omega0=1:3:5 --vary 'q[0]=0.2:-0.1:4' "
      "--report 'q[0]' --threads ";
  const auto result = printed_by(sweep + "3");
  CHECK(result["status"] == "ok");
  CHECK(result["vary"][1]["values"] == std::vector{0.2, 0.1, 0.0, -0.1});
  REQUIRE(result["values"].size() == 20);
  for (int i = 0; i < 5; ++i) {
    for (int j = 0; j < 4; ++j) {
      const double exact = (0.2 - 0.1 * j) * std::cos(2 + i);
      CHECK(std::abs(result["values"][4 * i + j].get<double>() - exact) < 1e-8);
    }
  }
  CHECK(result == printed_by(sweep + "1"));
}

TEST_CASE("a sweep can report every number that run prints", "[sweep]") {
  const auto check = [](const std::string& scenario, const std::string& key, int least) {
    const auto reported = [&](const std::string& field) -> nlohmann::json {
      const std::string sweep = "sweep " + scenario + " --vary " + key + "=4:4:1";
      return printed_by(sweep + " --report '" + field + "'")["values"][0];
    };
    const auto run = printed_by("run --no-estimate " + scenario + " --set " + key + "=4");
    int numbers = 0;
    for (const auto& item : run.items()) {
      const bool is_list = item.value().is_array() && !item.value().empty();
      const auto& value = is_list ? item.value().back() : item.value();
      if (!value.is_number()) continue;
      std::string field = item.key();
      if (is_list) field += "[" + std::to_string(item.value().size() - 1) + "]";
      INFO(field);
      CHECK(reported(field) == value);
      ++numbers;
    }
    CHECK(numbers >= least);
  };
  check("pendulum --until 0.1 --method rk4 --step 0.01", "n", 11);
  check("siege --rtol 1e-5", "l5", 24);
}

TEST_CASE("members that fail are counted, named and left without a value", "[sweep]") {
  const std::string sweep = "sweep siege --vary m1=-1000:2000:7 --report range";
  const auto result = printed_by(sweep, 1);
  CHECK(result["status"] == "members_failed");
  CHECK(result["failures"][0]["status"] == "invalid_input");
  CHECK(result["failures"][0]["members"] == std::vector{0, 1, 2});
  CHECK(result["values"][2].is_null());
  CHECK(std::abs(result["values"][6].get<double>() - 318.06) < 0.005);

  const Shell shell;
  const Finished finished = shell.run(
      "odestep sweep siege --vary m1=100:2000:2 --report range --csv all.csv --svg all.svg");
  CHECK(finished.status == 1);
  CHECK(has(finished.err, "1 of 2 members failed"));
  CHECK(has(finished.out, "1 with too_light, first at m1=100"));
  CHECK(split(shell.read("all.csv"), '\n')[1] == "100,,too_light,");
  CHECK(has(shell.read("all.svg"), "1 too_light"));

  // The last good state of a run that was cut short is not its result.
  const auto cut = printed_by("sweep circle --vary y=1:2:2 --max-steps 2 --report 'y[0]'", 1);
  CHECK(cut["values"] == nlohmann::json::array({nullptr, nullptr}));
  CHECK(cut["failures"][0]["status"] == "step_limit");

  const auto growing = printed_by("sweep chain --vary n=1:3:3 --until 1 --report 'q[1]'", 1);
  CHECK(growing["failed"] == 1);
  CHECK(growing["failures"][0]["status"] == "no_value");
}

TEST_CASE("a sweep writes a table, and passes on a shot's warnings", "[sweep]") {
  const Shell shell;
  const Finished table = shell.run(
      "odestep sweep decay --until 0 --vary 'y[0]=0.1:0.5:3' --report 'y[0]' --csv - "
      "--decimal-comma");
  CHECK(split(table.out, '\n') ==
        Lines{"initial_y[0];y[0];status;warnings", "0,1;0,1;ok;", "0,3;0,3;ok;", "0,5;0,5;ok;"});

  const Finished shots = shell.run(
      "odestep sweep scale --vary Cd=0.4:0.5:2 --vary rho=1:2:2 --report range --csv shots.csv "
      "--svg shots.svg");
  CHECK(shots.status == 0);
  CHECK(has(shots.out, "4 with counterweight_below_ground"));
  CHECK(has(split(shell.read("shots.csv"), '\n')[4], "counterweight_below_ground"));
  CHECK(has(shell.read("shots.svg"), ">rho (kg/m^3)<"));
}

TEST_CASE("a sweep refuses bad input before it starts", "[sweep]") {
  const Shell shell;
  const auto refused = [&](const std::string& arguments, const std::string& cause) {
    const Finished finished = shell.run("odestep sweep " + arguments + " --csv new.csv");
    INFO(arguments << '\n' << finished.err);
    CHECK(finished.status == 2);
    CHECK(has(finished.err, cause));
    CHECK(finished.out.empty());
  };
  const std::string vary = "pendulum --report energy --vary ";
  refused("pendulum --report energy", "--vary is required");
  refused("pendulum --vary g=1:2:3", "--report is required");
  refused(vary + "g=1:2", "KEY=FROM:TO:COUNT");
  refused(vary + "1:2:3", "KEY=FROM:TO:COUNT");
  refused(vary + "g=1:nan:3", "TO must be finite");
  refused(vary + "g=1:2:0", "COUNT must be a whole number");
  refused(vary + "g=1:2:2.5", "COUNT must be a whole number");
  refused(vary + "G=1:2:3", "did you mean \"g\"");
  refused(vary + "'q[3]=1:2:3'", "there is no q[3]");
  refused(vary + "m=-2:-1:3", "must be positive");
  refused(vary + "'q[0]=1:2:3' --vary q=1:2:3", "the same value");
  refused(vary + "'q[0]=1:2:3' --vary 'q[00]=1:2:3'", "the same value");
  refused(vary + "g=1:2:2 --vary m=1:2:2 --vary l=1:2:2", "once or twice");
  refused(vary + "g=1:2:1000 --vary m=1:2:1001", "the limit is 1000000");
  refused(vary + "g=1:2:2 --threads 0", "--threads must be");
  refused(vary + "g=1:2:2 --rtol 1e-30", "rtol");
  refused(vary + "g=1:2:2 --method rk4 --step 1e-20", "steps");
  refused("pendulum --vary g=1:2:2 --report q", "q[0] to q[2]");
  refused("pendulum --vary g=1:2:2 --report 'q[1]x'", "q[0] to q[2]");
  refused("circle --vary y=1:2:2 --report energy", "unknown number");
  refused("siege --vary l5=4:5:2 --report rnage", "did you mean \"range\"");
  CHECK(shell.files().empty());
}

TEST_CASE("a sweep shows its progress, and neither Ctrl-C nor failure costs a file", "[sweep]") {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
  const Shell shell;
  shell.write("old.csv", "precious");
  const pid_t process =
      shell.start(long_sweep + " --csv old.csv --svg new.svg 2>" + ptsname(terminal));
  std::string screen;
  pollfd waiting{terminal, POLLIN, 0};
  while (!has(screen, " left") && poll(&waiting, 1, 60'000) > 0) {
    std::array<char, 256> block{};
    const ssize_t count = read(terminal, block.data(), block.size());
    if (count <= 0) break;
    screen.append(block.data(), count);
  }
  kill(process, SIGINT);
  CHECK(shell.wait_for(process).status == 128 + SIGINT);
  close(terminal);
  CHECK(has(screen, " left"));
  CHECK(shell.files() == Lines{"old.csv"});

  CHECK(shell.run("odestep sweep siege --vary m1=1:2:2 --report range --csv old.csv").status == 1);
  CHECK(shell.files() == Lines{"old.csv", "old.partial.csv"});
  CHECK(shell.read("old.csv") == "precious");
}

}  // namespace sweep_cli
