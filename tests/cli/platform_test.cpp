// What the command line and the lab's script assume of other systems than the one that tests them.
#include <filesystem>
#include <string>

#include "shell.hpp"
#include "support/catch.hpp"

namespace {

// fmt 8 lacks the format {:?}. From 11 on, fmt::join needs ranges.h, and from 12 on core.h has no
// fmt::format.
TEST_CASE("the sources use only what fmt 8 to 12 have in common", "[platform]") {
  int users = 0;
  for (const std::string folder : {"cli", "plot", "scenario", "lab/engine"}) {
    for (const auto& file :
         std::filesystem::directory_iterator(ODESTEP_SOURCE_DIR "/examples/" + folder)) {
      const std::string source = read_file(file.path());
      if (!has(source, "<fmt/")) continue;
      ++users;
      INFO(file.path());
      CHECK(!has(source, ":?}"));
      CHECK(!has(source, "<fmt/core.h>"));
      CHECK(has(source, "fmt::join") == has(source, "<fmt/ranges.h>"));
    }
  }
  CHECK(users > 20);
}

TEST_CASE("the lab's script takes any Chromium or Chrome, and only to test in", "[platform]") {
  // A copy of the script runs with no package manager, and stops where it finds cmake missing.
  const Shell shell;
  REQUIRE(shell
              .run("mkdir bin && cp -r '" ODESTEP_SOURCE_DIR "/scripts' . && for tool in bash "
                   "dirname ln mkdir; do ln -s $(command -v $tool) bin; done")
              .status == 0);
  const auto add_program = [&](const std::string& name, const std::string& status) {
    shell.write("bin/" + name, "#!/bin/sh\nexit " + status + '\n');
    std::filesystem::permissions(shell.path("bin/" + name), std::filesystem::perms::owner_all);
  };
  const auto complaint = [&](const std::string& command) {
    return shell.run("PATH=$PWD/bin bash scripts/lab " + command).err;
  };
  CHECK(has(complaint("build"), "cmake"));
  CHECK(!has(complaint("build"), "hrom"));

  add_program("chromium-browser", "1");  // as Ubuntu's stub
  CHECK(has(complaint("bench"), "needs Chromium or Google Chrome"));

  add_program("google-chrome", "0");
  CHECK(has(complaint("bench"), "cmake"));
  CHECK(std::filesystem::equivalent(shell.path("build/browser/chromium"),
                                    shell.path("bin/google-chrome")));
}

}  // namespace
