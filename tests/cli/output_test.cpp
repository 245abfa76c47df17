// What is written, and what happens to files when something goes wrong.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;
using Row = std::vector<double>;

const std::string endless_run = "exec odestep run circle --method rk4 --step 1e-3 --until 1e5";

std::vector<Row> rows_of(const std::string& csv) {
  std::vector<Row> rows;
  for (const std::string& line : split(csv.substr(csv.find('\n') + 1), '\n')) {
    Row& row = rows.emplace_back();
    for (const std::string& cell : split(line, ',')) row.push_back(std::stod(cell));
  }
  return rows;
}

}  // namespace

TEST_CASE("CSV has a row for each step, in either kind", "[output]") {
  const Shell shell;
  const std::string run = "odestep run circle --method euler --step 0.5 --until 1 --csv -";
  const Finished plain = shell.run(run);
  CHECK(plain.out == "t,y[0],y[1]\n0,1,0\n0.5,1,0.5\n1,0.75,1\n");
  CHECK(has(plain.err, "status  ok"));
  CHECK(shell.run(run + " --decimal-comma").out == "t;y[0];y[1]\n0;1;0\n0,5;1;0,5\n1;0,75;1\n");
}

TEST_CASE("numbers read back exactly", "[output]") {
  const std::string csv = Shell()
                              .run(
                                  "odestep run oscillator --set q=0.30000000000000004 "
                                  "--set v=-1.2345678901234567e-300 --until 0 --csv -")
                              .out;
  CHECK(csv.starts_with("t,q[0],v[0],energy\n"));
  const auto rows = rows_of(csv);
  REQUIRE(rows.size() == 1);
  CHECK(rows[0][1] == 0.1 + 0.2);
  CHECK(rows[0][2] == -1.2345678901234567e-300);
}

TEST_CASE("--every gives round times from dense output, and the end once", "[output]") {
  const Shell shell;
  for (const double end : {0.7, -0.7, 9.95}) {
    const std::string run = "odestep run circle --until " + std::to_string(end);
    const Finished finished = shell.run(run + " --every 0.1 --csv -");
    const auto rows = rows_of(finished.out);
    REQUIRE(rows.size() == (end > 1 ? 101U : 8U));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double t = i + 1 == rows.size() ? end : std::copysign(static_cast<double>(i) / 10, end);
      CHECK(rows[i][0] == t);
      CHECK(std::hypot(rows[i][1] - std::cos(t), rows[i][2] - std::sin(t)) < 1e-7);
    }
    // The steps, and so the result, are those of a run without output.
    const auto up_to_work = [](const std::string& report) {
      return report.substr(0, report.find("rejected"));
    };
    CHECK(up_to_work(finished.err) == up_to_work(shell.run(run).out));
  }
}

TEST_CASE("pictures have their panels", "[output]") {
  const Shell shell;
  const std::string svg = shell.run("odestep run double_pendulum --svg -").out;
  CHECK(svg.starts_with("<svg"));
  CHECK(svg.ends_with("</svg>\n"));
  for (const char* title : {"Traces and final pose", "Coordinates", "Phase plot", "Energy error"}) {
    CHECK(has(svg, title));
  }
  CHECK(!has(svg, "nan"));
  CHECK(shell.run("odestep converge circle --method rk4 --svg order.svg --csv order.csv").status ==
        0);
  CHECK(has(shell.read("order.svg"), "order 4.0"));
  CHECK(shell.read("order.csv").starts_with("step,error,slope\n"));
}

TEST_CASE("a long run takes no more memory, and its picture stays small", "[output][long]") {
  const Shell shell;
  // The address sanitizer would otherwise keep freed memory.
  const std::string run =
      "ASAN_OPTIONS=quarantine_size_mb=0 exec odestep run duffing_forced --method heun "
      "--step 0.05 --csv /dev/null --svg long.svg --until ";
  const Finished shorter = shell.run(run + "8000");
  const Finished longer = shell.run(run + "40000");
  CHECK(longer.status == 0);
  CHECK(longer.peak_kilobytes < shorter.peak_kilobytes + 6000);
  CHECK(fs::file_size(shell.path("long.svg")) < 400'000);
}

TEST_CASE("links, permissions, devices and pipes survive being written to", "[output]") {
  const Shell shell;
  const std::string run = "odestep run circle --until 0 --csv ";
  const std::string table = "t,y[0],y[1]\n0,1,0\n";
  SECTION("a link to a private file, and a link to nothing") {
    shell.write("old.csv", "old");
    shell.run("chmod 600 old.csv; umask 022; ln -s old.csv a; ln -s new.csv b; " + run + "a; " +
              run + "b");
    CHECK(shell.files() == Names{"a", "b", "new.csv", "old.csv"});
    CHECK(fs::is_symlink(shell.path("a")));
    CHECK(shell.read("old.csv") == table);
    CHECK(shell.read("new.csv") == table);
    CHECK(fs::status(shell.path("old.csv")).permissions() == fs::perms{0600});
    CHECK(fs::status(shell.path("new.csv")).permissions() == fs::perms{0644});
  }
  SECTION("standard output, appended to a file") {
    shell.write("log", "before\n");
    CHECK(shell.run(run + "/dev/stdout >> log").status == 0);
    CHECK(shell.read("log") == "before\n" + table);
  }
  SECTION("a named pipe") {
    CHECK(shell.run("mkfifo pipe; cat pipe & " + run + "pipe > report; wait").out == table);
    CHECK(fs::is_fifo(shell.path("pipe")));
  }
  SECTION("everything thrown away") {
    CHECK(shell.run(run + "/dev/null --svg /dev/null --json > /dev/null").status == 0);
  }
}

TEST_CASE("a good file outlives a run that goes wrong", "[output]") {
  const Shell shell;
  shell.write("good.csv", "precious");
  Names expected{"good.csv"};
  SECTION("the run fails") {
    const Finished finished = shell.run(
        "odestep run decay --set k=100 --method euler --step 1 --until 1000 "
        "--csv good.csv --svg new.svg");
    CHECK(finished.status == 1);
    CHECK(has(finished.err, "good.partial.csv"));
    CHECK(rows_of(shell.read("good.partial.csv")).at(2) == Row{2, 99 * 99, 2});
    CHECK(shell.read("new.partial.svg").ends_with("</svg>\n"));
    expected = {"good.csv", "good.partial.csv", "new.partial.svg"};
  }
  SECTION("there is no room for the table") {
    const Finished finished = shell.run("ulimit -f 4; " + endless_run + " --csv good.csv");
    CHECK(finished.status == 1);
    CHECK(has(finished.err, "cannot write good.csv"));
  }
  SECTION("there is room for the table, but not for the picture") {
    const Finished finished =
        shell.run("ulimit -f 4; odestep run circle --every 5 --csv good.csv --svg new.svg");
    CHECK(finished.status == 1);
    CHECK(has(finished.err, "cannot write new.svg"));
  }
  SECTION("there is no room for the report") {
    const Finished finished = shell.run("ulimit -f 1; odestep list > ../list --json");
    CHECK(finished.status == 1);
    CHECK(has(finished.err, "cannot write standard output"));
  }
  SECTION("the reader of a pipe leaves") {
    CHECK(shell.run(endless_run + " --csv - --svg good.csv | head -n 1").out == "t,y[0],y[1]\n");
  }
  SECTION("Ctrl-C") {
    const pid_t process = shell.start(endless_run + " --every 100 --csv good.csv");
    for (int wait = 0; wait < 3000 && shell.files().size() < 2; ++wait) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    CHECK(shell.files().size() == 2);
    kill(process, SIGINT);
    CHECK(shell.wait_for(process).status == 128 + SIGINT);
  }
  CHECK(shell.read("good.csv") == "precious");
  CHECK(shell.files() == expected);
}

TEST_CASE("a long run shows its progress on a terminal, and only there", "[output]") {
  const Shell piped;
  const pid_t quiet = piped.start(endless_run);

  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
  const Shell watched;
  const pid_t shown = watched.start(endless_run + " 2>" + ptsname(terminal));
  std::string screen;
  std::array<char, 256> block{};
  pollfd input{terminal, POLLIN, 0};
  while (std::count(screen.begin(), screen.end(), '%') < 3 && poll(&input, 1, 30'000) > 0) {
    const ssize_t count = read(terminal, block.data(), block.size());
    if (count <= 0) break;
    screen.append(block.data(), count);
  }
  kill(shown, SIGTERM);
  kill(quiet, SIGTERM);
  CHECK(watched.wait_for(shown).out.empty());
  close(terminal);
  CHECK(has(screen, " left"));
  CHECK(piped.wait_for(quiet).err.empty());
}
