// odestep/files.hpp as a user calls it. The readers' many cases are in cli/formats_test.cpp.
#include <sys/resource.h>

#include <bit>
#include <clocale>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <locale>
#include <odestep/files.hpp>
#include <string>

#include "structures.hpp"

namespace test::structures {
namespace {

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "odestep-files-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    root_ = name;
  }
  ~ScratchFolder() { std::filesystem::remove_all(root_); }

  std::filesystem::path path(const std::string& name) const { return root_ / name; }
  std::filesystem::path write(const std::string& name, const std::string& text) const {
    std::ofstream(path(name), std::ios::binary) << text;
    return path(name);
  }
  std::string read(const std::string& name) const {
    std::ifstream file(path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  auto file_count() const { return std::distance(std::filesystem::directory_iterator(root_), {}); }

 private:
  std::filesystem::path root_;
};

// Decimal commas for streams, and for C's functions where the machine has such a locale.
class CommaLocale {
 public:
  CommaLocale() : old_(std::locale::global(std::locale(std::locale::classic(), new Commas))) {
    std::setlocale(LC_NUMERIC, "de_DE.UTF-8");
  }
  ~CommaLocale() { std::locale::global(old_); }

 private:
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  std::locale old_;
};

void check_file_failure(const ode::FileOutcome& outcome, const std::string& words) {
  INFO(outcome.message() << "\nshould say: " << words);
  CHECK(outcome.status == ode::Status::invalid_input);
  CHECK(mentions(outcome.message(), words));
}

TEST_CASE("a record's file is read with its options") {
  const ScratchFolder folder;
  const auto path = folder.write("r.txt", "1 2 3\n0 7 1\n0.5 7 -2\n");
  const ode::RecordFile file = ode::read_record(path, {.skip = 1, .column = 3, .scale = 10});
  REQUIRE(file.ok());
  CHECK(file.record.times() == std::vector<double>{0, 0.5});
  CHECK(file.record.values() == std::vector<double>{10, -20});
  CHECK(ode::read_record(path, {.column = 2, .dt = 4}).record(2.0) == 4.5);

  check_file_failure(ode::read_record(path), "r.txt, line 1: 3 column");
  check_file_failure(ode::read_record(path), "with .skip, .column and .dt");
  check_file_failure(ode::read_record(path, {.skip = -1}), ".skip must");
  check_file_failure(ode::read_record(path, {.column = 0}), "counted from 1");
  check_file_failure(ode::read_record(path, {.column = 1}), "needs .dt");
  for (const double bad : {0.0, infinity, not_a_number}) {
    check_file_failure(ode::read_record(path, {.dt = bad}), ".dt must");
    check_file_failure(ode::read_record(path, {.scale = bad}), ".scale must");
  }
  check_file_failure(ode::read_record(path, {.skip = 1, .column = 3, .scale = 1e308}), "finite");
  check_file_failure(ode::read_record(folder.path("")), "cannot read");

  const ode::RecordFile absent = ode::read_record(folder.path("absent.csv"));
  check_file_failure(absent, "absent.csv: No such file");
  CHECK(!ode::response_spectrum(absent.record, 0.05, {0.5, 1}).ok());
}

TEST_CASE("a matrix's file goes into modes and linear as it is") {
  const ScratchFolder folder;
  const std::string banner = "%%MatrixMarket matrix coordinate real symmetric\n";
  const ode::MatrixFile K = ode::read_matrix_market(
      folder.write("k.mtx", banner + "2 2 5\n1 1 1\n2 1 -1\n2 2 2\n1 1 +1\n2 2 1e-999\n"));
  REQUIRE(K.ok());
  const Sparse M = diagonal_matrix(Vector::Ones(2));
  CHECK(distance(ode::modes(M, K.matrix).omega_squared, ode::vec(1, 3)) < 1e-14);
  CHECK(ode::linear(M, M, K.matrix).check() == nullptr);

  const ode::MatrixFile cut = ode::read_matrix_market(folder.write("cut.mtx", banner + "2 2 1\n"));
  check_file_failure(cut, "cut.mtx, line 2: the file ends after 0 of the 1");
  CHECK(!ode::modes(M, cut.matrix).ok());
  CHECK(ode::linear(M, cut.matrix, K.matrix).check() != nullptr);
}

TEST_CASE("written samples read back bit for bit, in any locale") {
  const ScratchFolder folder;
  const CommaLocale locale;
  std::mt19937_64 random(7);
  ode::Samples<> samples;
  std::vector<double> times;
  std::vector<double> values;
  for (int i = 0; i < 300; ++i) {
    // Every other one has any exponent that is too small to pass for a missing value's code.
    const std::uint64_t bits = random() & ~(std::uint64_t{1} << 62);
    const double moderate = std::ldexp(static_cast<double>(bits), -64 - i % 20);
    times.push_back(i / 3.0);
    values.push_back(i % 2 == 0 ? std::bit_cast<double>(bits) : moderate);
    samples(times.back(), Vector(ode::vec(values.back())));
  }
  for (const bool decimal_comma : {false, true}) {
    REQUIRE(ode::write_csv(folder.path("r.csv"), samples, {.decimal_comma = decimal_comma}).ok());
    const ode::RecordFile file = ode::read_record(folder.path("r.csv"));
    CHECK(file.record.times() == times);
    CHECK(file.record.values() == values);
  }
}

TEST_CASE("a table's names stay text, and its numbers are short") {
  const ScratchFolder folder;
  const auto path = folder.path("run.csv");
  ode::Samples<std::vector<float>> samples;
  samples(0.1F, std::vector<float>{1e6, -2.5e-7, 0, 1e20, 3});
  REQUIRE(ode::write_csv(path, samples).ok());
  CHECK(folder.read("run.csv") == "t,y[0],y[1],y[2],y[3],y[4]\n0.1,1000000,-2.5e-07,0,1e+20,3\n");
  REQUIRE(ode::write_csv(path, samples, {{"=1+1", " @x", "a,\"b\"", "1-2", "e"}, true}).ok());
  CHECK(folder.read("run.csv") ==
        "t;'=1+1;' @x;\"a,\"\"b\"\"\";'1-2;e\n0,1;1000000;-2,5e-07;0;1e+20;3\n");
}

TEST_CASE("a write that fails is reported, and leaves the older file") {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  const auto path = folder.write("run.csv", "older");
  ode::Samples<> samples;
  check_file_failure(ode::write_csv(path, samples), "no samples");
  samples(0.0, Vector(ode::vec(1, 2)));
  check_file_failure(ode::write_csv(path, samples, {{"t", "x", "v"}}), "3 names for the state's 2");
  check_file_failure(ode::write_csv(path, samples, {.names = {"x", "t"}}),
                     "named t; t is the time");
  check_file_failure(ode::write_csv(path, samples, {.names = {"x", "x"}}),
                     "two columns are named x");
  check_file_failure(ode::write_csv(folder.path("no/run.csv"), samples), "No such file");
  check_file_failure(ode::write_csv(folder.path(""), samples), "directory");

  // A limit on a file's size fails a write as a full disk does.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{8, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const ode::FileOutcome cut = ode::write_csv(path, samples);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  check_file_failure(cut, "run.csv: File too large");
  CHECK(folder.read("run.csv") == "older");
  CHECK(folder.file_count() == 1);

  // A link, the file's permissions and another writer's temporary file all stay.
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, own);
  fs::create_symlink("run.csv", folder.path("link.csv"));
  folder.write(".odestep-0", "another's");
  REQUIRE(ode::write_csv(folder.path("link.csv"), samples).ok());
  CHECK(folder.read("run.csv") == "t,y[0],y[1]\n0,1,2\n");
  CHECK(fs::status(path).permissions() == own);
  CHECK(folder.read(".odestep-0") == "another's");
  CHECK(folder.file_count() == 3);
}

}  // namespace
}  // namespace test::structures
