// The readers of matrices and records: the clean file's result, or a message with file and line.
#include <array>
#include <cmath>
#include <odestep/files/matrix_market.hpp>
#include <odestep/files/record_formats.hpp>
#include <string>
#include <utility>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace {

namespace files = odestep::detail::files;

using Refusals = std::vector<std::pair<std::string, std::string>>;

template <class Reader>
void check_refusals(Reader read, const std::string& name, const Refusals& cases) {
  for (const auto& [text, cause] : cases) {
    std::string message = "nothing";
    try {
      read({name, text});
    } catch (const files::BadFile& error) {
      message = error.what();
    }
    INFO(text.substr(0, 200) << "\nsaid: " << message << "\nshould say: " << cause);
    CHECK(message.starts_with(name));
    CHECK(has(message, cause));
    CHECK(message.size() < 300);
  }
}

std::string in_utf16(const std::string& ascii, bool big_endian) {
  std::string text = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) text += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return text;
}

auto record_reader(const odestep::RecordOptions& layout = {}) {
  return [layout](const files::File& file) { return files::read_series(file, layout); };
}

void check_usual_record(const std::string& name, const std::string& text,
                        const odestep::RecordOptions& layout = {}) {
  INFO(text);
  files::TimeSeries record;
  CHECK_NOTHROW(record = files::read_series({name, text}, layout));
  CHECK(record.times == std::vector<double>{0, 0.02, 0.04});
  CHECK(record.values == std::vector<double>{0, 0.0012, -0.0045});
}

std::string peer_file(const std::string& rest) {
  return "PEER NGA STRONG MOTION DATABASE RECORD\nNowhere, 1/2/2003, Array #9, 180\n"
         "ACCELERATION TIME SERIES IN UNITS OF G\n" +
         rest;
}

// 120 samples of a smooth record, each between what `before` gives for its index and `after`.
template <class Before>
std::string long_record(Before before, const std::string& after = "") {
  std::string text;
  for (int i = 0; i < 120; ++i) text += before(i) + std::to_string(std::sin(0.1 * i)) + after;
  return text;
}

std::string wrapped_record(int width) {
  return long_record([=](int i) { return i > 0 && i % width == 0 ? "\n" : " "; }) + '\n';
}

std::string market_file(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }

}  // namespace

TEST_CASE("tables as people save them", "[formats]") {
  const std::string clean = "time,acc (g)\n0,0\n0.02,0.0012\n0.04,-0.0045\n";
  for (const std::string& text : std::vector<std::string>{
           clean,
           in_utf16(clean, false),
           in_utf16(clean, true),
           "\ufeff0,0\r\n0.02,0.0012\r\n0.04,-0.0045",
           "0,0\r0.02,1.2E-03\r0.04,-4.5D-03\r",
           "sep=;\nZeit;Beschleunigung\n0;0\n0,02;0,0012\n0,04;-4,5E-03\n",
           "0;0\n0,02;0,0012\n0,04;-4.5E-03\n",
           "Time (s)\tAcc (g)\n0\t0\t\n0,02\t0,0012\t\n0,04\t-0,0045\t\n",
           "  0.00   0.0\n  .02   +.0012\n  .04\t-.0045\n",
           "0 0\n0,02 0,0012\n0,04 -0,0045\n",
           "0 | 0\n0.02 | 0.0012\n0.04 |\u00a0\u22120.0045\n",
           "\"t\",\"a\"\n\"0\",\"0\"\n\"0,02\",\"0,0012\"\n\"0,04\",\"-0,0045\"\n",
           "1940 El Centro,\n,\nTIME, ACC,\ns, g,\n0, 0,\n\n,,\n0.02, 0.0012,\n0.04, -0.0045,\n",
           "Stazione di Forl\xec\nNPTS= 3, DT= .02\ndt,0.02\n,0,0\n,0.02,0.0012\n,0.04,-0.0045\n",
           "# 1, 2\n0,0\n#0.01,5\n0.02,0.0012\n% note\n0.04,-0.0045\n",
           "n,t,acc\n1,0,0\n#2,0.01,5\n3,0.02,0.0012\n4,0.04,-0.0045\n",
           "id,t,acc\n\"#1\",0,0\n# 2,0.01,5\n5\" pipe,0.02,0.0012\nD,0.04,-0.0045\n",
           "0;0\n0.020;0.0012\n0.040;-0.0045\n",
           "acc,Time\n0,0\n0.0012,0.02\n-0.0045,0.04\n",
           "n,time_s,note,Accel\n1,0,\"a, b\",0\n2,0.02,,0.0012\n3,0.04,c,-0.0045\n"}) {
    check_usual_record("record.CSV", text);
  }
  check_usual_record("standard input", clean);
}

TEST_CASE("tables as pandas, R and numpy write them", "[formats]") {
  const std::string numbered = "0,0,0\n1,0.02,0.0012\n2,0.04,-0.0045\n";
  const std::string spaced = "0 7 0\n0.02 7 0.0012\n0.04 7 -0.0045\n";
  for (const std::string& text : std::vector<std::string>{
           ",time,acc\n" + numbered, "#,time,acc\n" + numbered, "# n time acc\n" + numbered,
           ",time,acc\n5,0,0\n7,0.02,0.0012\n9,0.04,-0.0045\n",
           "\ttime\tacc\n0\t0\t0\n1\t0.02\t0.0012\n2\t0.04\t-0.0045\n",
           "\"\",\"time\",\"acc\"\n\"1\",0,0\n\"2\",0.02,0.0012\n\"3\",0.04,-0.0045\n",
           "\"time\" \"acc\"\n\"1\" 0 0\n\"2\" 0.02 0.0012\n\"3\" 0.04 -0.0045\n",
           "# time vel acc\n" + spaced, "# time, vel, acc\n" + spaced,
           "Time (s)   Vel (cm/s)   Acc (g)\n" + spaced, "Time [s] Vel [cm / s] Acc [g]\n" + spaced,
           "# acc time\n0 0\n0.0012 0.02\n-0.0045 0.04\n",
           "t,a (cm/s/s)\n0,0\n########\n#really?\n0.02,0.0012\n0.04,-0.0045\n"}) {
    check_usual_record("record.txt", text);
  }
}

TEST_CASE("a table's columns must be a time and an acceleration", "[formats]") {
  std::string counted;
  for (int i = 1; i <= 10; ++i) counted += std::to_string(i) + ",0.5\n";
  CHECK(files::read_series({"r.csv", "time,acc\n" + counted}).times.back() == 10);
  const std::string rows = "0,0\n0.02,1\n";
  check_refusals(
      record_reader(), "r.csv",
      {{"sample,acc\n0,0\n2,1\n", "line 2: whole numbers that are not headed"},
       {",acc\n0,0\n1,1\n", "line 2: whole numbers that are not headed"},
       {"\"\",\"x\"\n\"1\",0\n\"2\",1\n", "line 2: whole numbers that are not headed"},
       {counted, "line 1: whole numbers that are not headed"},
       {"time,acc\n0,1,5\n0.02,2,5\n", "line 2: 3 column"},
       {"time,displacement\n" + rows, "line 1: \"displacement\" is a displacement or a velocity"},
       {"Zeit,Vel (cm/s)\n" + rows, "line 1: \"Vel (cm/s)\" is a displacement"},
       {"t,u [mm]\n" + rows, "line 1: \"u [mm]\" is a displacement"},
       {"time,north\ns,m/s\n" + rows, "line 2: \"m/s\" is a displacement"},
       {"# time velocity\n0 0\n0.02 1\n", "line 1: \"velocity\" is a displacement"},
       {"Time  Ground velocity  Ground acceleration\n0 7 0\n0.02 7 1\n", ".column"}});
}

TEST_CASE("P34: a time in another unit than seconds is refused", "[formats]") {
  for (const std::string header :
       {"time (ms),acc (g)", "t [msec],a", "Time_ms,acc", "t/ms,a", "time in milliseconds,acc",
        "time (µs),acc", "Zeit (min),a", "time,acc\nms,g", "Times in ms\nt,a"}) {
    check_refusals(record_reader(), "r.csv",
                   {{header + "\n0,0\n20.5,1\n", "a time that is not in seconds; say what"}});
  }
  const std::string rows = "\n0,0\n20,0.0012\n40,-0.0045\n";
  check_usual_record("r.csv", "time (ms),acc (g)" + rows, {.column = 2, .dt = 0.02});
  check_usual_record("r.csv", "Ms 7.1\ntime (s),acc (ms-2)\n0,0\n0.02,0.0012\n0.04,-0.0045\n");
}

TEST_CASE("P34: a title that names another quantity is believed", "[formats]") {
  const std::string table = "\ntime,value\n0,0\n0.02,0.0012\n0.04,-0.0045\n";
  const std::string peer = "\nNPTS= 3, DT= .02 SEC\n0 .0012 -.0045\n";
  for (const std::string title :
       {"Ground velocity, El Centro", "# CORRECTED VELOCITY TIME HISTORY", "Displacements in cm",
        "Velocity, integrated from the acceleration", "Acceleration response spectrum",
        "Velocity record, peak 33 cm/s", "Spectrum of the maximum response"}) {
    const std::string titles = "Station 9\n" + title;
    check_refusals(
        record_reader(), "r.txt",
        {{titles + table, "line 2: "}, {titles + peer, "line 2: an acceleration is needed"}});
    check_usual_record("r.txt", title + table, {.skip = 1});
    check_usual_record("r.txt", title + peer, {.skip = 1});
  }
  for (const std::string title :
       {"Peak velocity 33 cm/s", "Acceleration, with no drift in the velocity",
        "Shear-wave velocity of the site: 213 m/s", "A spectrum-compatible record"}) {
    check_usual_record("r.txt", title + table);
    check_usual_record("r.txt", title + peer);
  }
  check_refusals(record_reader(), "r.VT2", {{peer, "an acceleration is needed"}});
}

TEST_CASE("P34: a spectrum is no record", "[formats]") {
  std::string rows;
  for (int i = 1; i <= 12; ++i)
    rows += std::to_string(0.1 * i) + ',' + std::to_string(1.0 / i) + '\n';
  check_refusals(record_reader(), "r.csv",
                 {{"Period (s),Sa (g)\n0.1,0.8\n0.2,0.9\n", "a spectrum"},
                  {"T,PSA\n0.1,0.8\n0.2,0.9\n", "a spectrum"},
                  {"frequency,acceleration\n0.1,0.8\n0.2,0.9\n", "a spectrum"},
                  {"T (s),Spectral acceleration\n0.1,0.8\n0.2,0.9\n", "a spectrum"},
                  {"T (s),acc (g)\n" + rows, "as in a spectrum"},
                  {rows, "as in a spectrum"}});
  CHECK(files::read_series({"r.csv", "time,acc\n" + rows}).values.size() == 12);
  CHECK(files::read_series({"r.csv", rows}, {.column = 2}).values.size() == 12);
}

TEST_CASE("P34: a code for a missing value is no sample", "[formats]") {
  for (const std::string code :
       {"-9999", "-999.0", "9999", "-99", "-99999.99", "-9.999E+03", "-999.25", "-32768", "1e30"}) {
    const std::string cause = '"' + code + "\" seems to mark a missing value";
    check_refusals(record_reader(), "r.txt",
                   {{"t,a\n0,0\n0.02," + code + "\n0.04,0.1\n", "line 3: " + cause},
                    {"NPTS= 3, DT= .02\n0 " + code + " 0.1\n", "line 2: " + cause}});
    check_refusals(record_reader({.dt = 0.02}), "r.txt", {{"0\n0.1\n" + code, "line 3: " + cause}});
  }
  CHECK(files::read_series({"r.csv", "t,a\n0,-999\n1,1200\n"}).values[0] == -999);
}

TEST_CASE("P34: text may follow the last value, but not stand between values", "[formats]") {
  const std::string header = "NPTS= 3, DT= .02\n";
  check_usual_record("r.at2", header + "0 .0012\n-.0045\nEnd of 3 values\n*****\n");
  check_usual_record("r.csv", "0,0\n0.02,0.0012\n0.04,-0.0045\nEnd of data\n");
  check_usual_record("r.txt", "0 0.0012\n-0.0045\n/& END\n", {.dt = 0.02});
  check_refusals(record_reader(), "r.txt",
                 {{header + "0 1\nEnd\n", "line 3: \"End\" is not a number"},
                  {header + "0 1 2\nNext\n0 1 2\n", "line 4: more values"},
                  {"0,0\n1,1\nlost,lost\n3,0\n", "line 3: there is text between"}});
}

TEST_CASE("P34: the options say which numbers are the record", "[formats]") {
  for (const char* text :
       {"0\n0.0012\n-0.0045\n", "acc (g)\n0,\n0.0012,\n-0.0045,\n", "0,0.0012\n-0.0045\n",
        "DT= 0.02\n  0.0E+00 1.2E-03-4.5E-03\n", "0,0\n0,0012\n-0,0045\n", "0;0,0012\n-0,0045\n",
        "0,0 0,0012\n-0,0045\n", "0, 0.0012, -0.0045", "1940-05-18\n0\t0.0012\n-0.0045\n"}) {
    check_usual_record("r.txt", text, {.dt = 0.02});
  }
  check_usual_record("r.txt", "1940 5 18\n\n3 0.02\n0 0.0012\n-0.0045\n", {.skip = 3, .dt = 0.02});
  check_usual_record("r.AT2", peer_file("3 .01 NPTS, DT\n0 .0012 -.0045"), {.skip = 4, .dt = 0.02});
  const std::string wide = "0 7 0 8\n0.02 7 0.0012 8\n0.04 7 -0.0045 8\n";
  check_usual_record("r.txt", wide, {.column = 3});
  check_usual_record("r.txt", "Acceleration, velocity\nt vel acc disp\n" + wide, {.column = 3});
  check_usual_record("r.txt", "0,5\n0.0012,5\n-0.0045,5\n", {.column = 1, .dt = 0.02});
  check_usual_record("r.csv", "12:00:00.00,0\n12:00:00.02,0.0012\n12:00:00.04,-0.0045\n",
                     {.column = 2, .dt = 0.02});

  check_refusals(record_reader(), "r.txt",
                 {{wide, "line 1: 4 column"}, {"0.1\n0.2\n", ".skip, .column and .dt"}});
  check_refusals(record_reader({.column = 3}), "r.txt",
                 {{"0 1\n1 2\n", "there is no column 3"},
                  {"0\t7\t0\t8\n1\t\t0\t8\n", "line 2: a cell is missing"},
                  {"t acc vel disp\n" + wide, "\"vel\" is a displacement or a velocity"},
                  {",time,acc\n0,0,0\n1,0.02,1\n", "the time is not in column 1"}});
  check_refusals(record_reader({.dt = 0.02}), "r.txt",
                 {{"time,acc\n0,0\n0.02,1\n", "the times would be taken for samples"},
                  {"1,5\n2,5\n", "could part two numbers"},
                  {"0.1 ***** 0.3\n0.4 0.5 0.6\n", "line 1: "},
                  {"0.1,,0.3\n", "is not a number"},
                  {"0.1\nNA\n0.3\n", "line 2: \"NA\" marks missing values"},
                  {"velocity\n0.1\n0.2\n", "a velocity"}});
  check_refusals(record_reader({.skip = 2}), "r.txt",
                 {{"a\nb\n", "nothing follows the first 2 lines"},
                  {"a\n\n0,0\n0,1\n", "line 4: the times must rise"}});
}

TEST_CASE("of several columns, only a plain acceleration is chosen", "[formats]") {
  const std::string rows = "\n0,0,3\n0.02,0.0012,3\n0.04,-0.0045,3\n";
  for (const std::string header : {"time,acc,accuracy", "t,AccX,note", "t,GroundAccel,acc_err",
                                   "t,acc_NS (g),vel_NS (cm/s)", "t,Uncorrected acc,n"}) {
    check_usual_record("r.csv", header + rows);
  }
  for (const std::string header : {"time,ax,accuracy", "time,north,Accumulated", "t,u,accel_std",
                                   "time,az,acc", "time,north (g),hAcc"}) {
    check_refusals(record_reader(), "r.csv", {{header + rows, ".column"}});
    check_usual_record("r.csv", header + rows, {.column = 2});
  }
}

TEST_CASE("dt alone takes wrapped lines, but no columns", "[formats]") {
  for (const int width : {1, 4, 5, 7, 8, 120}) {
    CHECK(files::read_series({"r.txt", wrapped_record(width)}, {.dt = 0.01}).times.size() == 120);
  }
  const auto time = [](int i) { return std::to_string(0.01 * i) + ' '; };
  const auto pairs = [&](int i) { return (i % 4 == 0 ? "\n" : " ") + time(i); };
  const auto channels = [](int i) { return std::to_string(std::cos(0.2 * i)) + " 0.5 9.8 "; };
  const std::string ask = "give the acceleration's column with .column";
  check_refusals(record_reader({.dt = 0.01}), "r.txt",
                 {{long_record(time, "\n"), ask},
                  {long_record(time, "\n") + "1.2\n", ask},
                  {long_record(pairs), ask},
                  {long_record(channels, "\n"), ask},
                  {"5 -3 2 0\n-4 6 -1 0.01\n3 -5 7 0.02\n", ask},
                  {"0.1,0.2,0.3\n-0.3,0.1,-0.2\n0.2,-0.2,0.1\n", ask},
                  {"ax,ay\n0.1,0.2\n0.3,0.1\n", "line 1: \"ax,ay\" could name columns"}});
}

TEST_CASE("with dt, an empty row between samples is not passed over", "[formats]") {
  const Refusals gaps = {{"acc\n0.1\n\"\"\n0.2\n", "line 3: an empty row"},
                         {"acc\n\"\"\n0.1\n0.2\n", "line 2: an empty row"},
                         {"0.1\n0.2\n\n0.3\n", "line 3: an empty row"},
                         {"0.1\n\n0.2\n0.3\n", "line 2: an empty row"},
                         {"0.1,\n,\n0.2,\n", "line 2: an empty row"}};
  check_refusals(record_reader({.dt = 0.02}), "r.csv", gaps);
  check_refusals(record_reader({.column = 1, .dt = 0.02}), "r.csv", gaps);
  for (const char* text :
       {"acc\n\n0\n0.0012\n-0.0045\n\"\"\n\n", "0\r\r\n0.0012\r\r\n-0.0045\r\r\n",
        "0\n# note\n0.0012\n-0.0045\n\nEnd\n"}) {
    check_usual_record("r.csv", text, {.dt = 0.02});
  }
}

TEST_CASE("a header of bare numbers is no sample", "[formats]") {
  for (const int width : {1, 5}) {
    for (const std::string header : {"120 0.01\n", "120\n", "0.01\n", "0.01\n120\n", "120\n0.01\n",
                                     "1940 5 18\n", "1940 5 18 120 0.01\n"}) {
      check_refusals(record_reader({.dt = 0.01}), "r.txt",
                     {{header + wrapped_record(width), ".skip"}});
    }
  }
  const auto time = [](int i) { return std::to_string(0.01 * (i + 1)) + ','; };
  check_refusals(record_reader(), "r.csv", {{"0,1\n" + long_record(time, "\n"), ".skip"}});
  const auto read = record_reader({.column = 1, .dt = 0.01});
  check_refusals(read, "r.txt", {{"120\n" + wrapped_record(1), "120 may be the count"}});
  CHECK(read({"r.txt", "0.01\n" + wrapped_record(1)}).values.size() == 121);
}

TEST_CASE("stamps and counts are not taken for seconds", "[formats]") {
  const std::string ask = "with .dt, and .column = 2";
  const std::string dates = "1700000000000,0\n1700000000020,0.0012\n1700000000040,-0.0045\n";
  for (const std::string header : {"timestamp,accel\n", "time,acc\n", ""}) {
    check_refusals(record_reader(), "r.csv", {{header + dates, ask}});
    check_usual_record("r.csv", header + dates, {.column = 2, .dt = 0.02});
  }
  for (const std::string name : {"timestep", "Time step", "time_index", "timestamp", "timeUs"}) {
    check_refusals(record_reader(), "r.csv",
                   {{name + ",acc\n0,0\n1,1\n", ask}, {name + ",acc\n0.5,0\n10.7,1\n", ask}});
  }
  check_usual_record("r.csv", "timestamp,acc\n0,0\n0.02,0.0012\n0.04,-0.0045\n");
  for (const std::string name : {"t", "Time [s]", "time_sec", "timestamp (s)", "seconds"}) {
    CHECK(files::read_series({"r.csv", name + ",acc\n0,0\n2,1\n"}).times.back() == 2);
  }
}

TEST_CASE("a spreadsheet's errors are neither comments nor titles", "[formats]") {
  for (const std::string row : {"#N/A,#N/A", "#N/A", "#DIV/0!,#DIV/0!", "#VALUE!,", "#NAME?,#REF!",
                                R"("#NV","#NV")", "#####,#####", "NA,NA", "Err:502,Err:502"}) {
    check_refusals(record_reader(), "r.csv",
                   {{"t,a\n0,0\n" + row + "\n2,0\n", "line 3: "},
                    {"t,a\n" + row + "\n1,0\n2,0\n", "line 2: "},
                    {"t,a\n0,0\n1,0\n" + row, "marks missing values"}});
  }
}

TEST_CASE("tables that are broken or ambiguous", "[formats]") {
  check_refusals(
      record_reader(), "r.csv",
      {{"", "empty"},
       {"time,acc\n", "line 1: no line so far"},
       {"time,acc\n0,0\n", "line 2: a record needs at least two"},
       {"0,0\n0.04,1\n\n0.02,2\n", "line 4: the times must rise, but 0.02 follows 0.04"},
       {"0,0\r\n0,1\r\n", "line 2: the times must rise"},
       {"0,0\n0.02,1\n0.04,", "line 3: a cell is missing"},
       {"time,acc\n,0\n0.02,1\n", "line 2: a cell is missing"},
       {"0;0\n0,02;1\n0,04", "line 3: a cell is missing"},
       {"0,1.0E-03\n1,2.0E-03\n2,3.0E-03\n3,4.0", "line 4: the file seems cut short"},
       {"0,0\n0.02,NaN\n", "line 2: \"NaN\" is not a finite"},
       {"0,0\n0.02,1e999\n", "line 2: \"1e999\" is not a finite"},
       {"-1e308,0\n1e308,1\n", "line 2: the time since the first row is too large"},
       {"0,0\n0.02,1 g\n", "line 2: \"1 g\" is not a number"},
       {"0,0\n#REF!,1\n2,0\n", "line 2: \"#REF!,1\" marks missing values"},
       {"t,a\nn/a,1\n1,0\n2,0\n", "line 2: \"n/a,1\" marks missing values"},
       {"t,a\nO,1\n1,0\n2,0\n", "line 2: \"O,1\" could be a title or a broken row"},
       {"t,a\n0,\n1,0\n2,0\n", "line 2: a cell is missing"},
       {"0.1\n0.2\n0.3\n", "line 1: 1 column"},
       {"0,0\n0,02,0,0012\n", "line 2: 4 cells, where the first row has 2; decimal commas"},
       {"t,acc x,acc y\n0,1,2\n1,1,2\n", "line 2: 3 column"},
       {"0;5\n1;1,250\n", "line 2: the ',' in \"1,250\" could mark decimals or thousands"},
       {"0;5\n0,5;1.250\n", "line 2: the '.' in \"1.250\" could mark"},
       {"0;5\n1;1.250\n", "line 2: the '.' in \"1.250\" could mark"},
       {"0\t980\n1\t-1.250\n", "line 2: the '.' in \"-1.250\" could mark"},
       {"id,t,acc\nA,0,0\nB,1,1\n#3,2,0\n", "line 4: \"#3\" could start a comment or label"},
       {"id,t,acc\n#1,0,0\nB,1,1\nC,2,0\n", "line 2: \"#1\" could start a comment or label"},
       {"0;5\n1;1.250,5\n", "line 2: \"1.250,5\" has a point and a comma"},
       {std::string("PK\3\4\0\0", 6), "not a text file"},
       {in_utf16("0,0\n1,12", false).substr(0, 17), "line 2: the UTF-16 text is broken"},
       {std::string(2 << 20, '7'), "line 1: the line is longer than the limit"}});
}

TEST_CASE("PEER records in both styles", "[formats]") {
  for (const char* rest :
       {"NPTS=   3, DT=   .0200 SEC,   \n  .0000000E+00   .1200000E-02\n -.4500000E-02",
        "npts=3,dt=0.02sec\r\n0.0E+00+1.2E-03-4.5E-03\r\n\x1a",
        "   3    0.02000    NPTS, DT\n0. 1.2D-03-4.5d-03\n"}) {
    check_usual_record("a.AT2", peer_file(rest));
    check_usual_record("standard input", peer_file(rest));
  }
  const std::string header = "NPTS= 4, DT= .02 SEC\n";
  check_refusals(
      record_reader(), "r.at2",
      {{peer_file(header + "1 2\n3\n"),
        "line 6: the file ends after 3 of the 4 values that line 4"},
       {peer_file(header + "1 2\n3 4 5\n"), "line 6: more values than the 4"},
       {peer_file(header + ".10E-03 .20E-03 .30E-03 -.40E-0"), "line 5: the file seems cut short"},
       {peer_file(header + "1 2 ***** 4\n"), "line 5: \"*****\" is not a number"},
       {peer_file("NPTS= 99999999999999999999, DT= .02\n1\n"),
        "line 4: NPTS must be a whole number"},
       {peer_file("NPTS= 2, DT= -.02\n1 2\n"), "line 4: DT must be a positive"},
       {peer_file("NPTS= 2, DT= 0,02\n1 2\n"), "line 4: DT must be a positive"},
       {peer_file("NPTS= 2, DT= 1e-320\n1 2\n"), "line 4: DT must be a positive"},
       {peer_file("NPTS= 2, DT= 1e308\n1 2\n"), "line 4: DT must be a positive"},
       {peer_file("NPTS= 2, DT=\n1 2\n"), "line 4: expected a line like"},
       {peer_file("1 2\n"), "gives NPTS and DT"},
       {"PEER\nNowhere\nVELOCITY TIME SERIES IN UNITS OF CM/S\n" + header + "1 2 3 4\n",
        "line 3: an acceleration is needed"}});
}

TEST_CASE("Matrix Market in each of its layouts", "[formats]") {
  using Dense = std::array<std::array<double, 3>, 3>;
  const auto dense = [](const std::string& text) {
    Dense matrix{};
    for (const auto& entry : files::read_coordinates({"k.mtx", text}).entries) {
      matrix.at(static_cast<std::size_t>(entry.row)).at(static_cast<std::size_t>(entry.column)) +=
          entry.value;
    }
    return matrix;
  };
  for (const std::string& text :
       {market_file("coordinate real symmetric\n% note\n\n3 3 4\n1 1 4.\n2 1 -1\n3 2 2D0\n3 3 5"),
        market_file("coordinate integer symmetric\n3 3 5\n1 2 -1\n2 3 2\n1 1 3\n3 3 5\n1 1 1\n"),
        market_file("coordinate real general\n3 3 6\n1 1 4\n2 1 -1\n1 2 -1\n3 2 2\n2 3 2\n3 3 5\n"),
        market_file("array real general\n3 3\n4\n-1\n0\n-1\n0\n2\n0\n2\n5\n"),
        in_utf16("%%matrixmarket MATRIX Array Integer Symmetric\r\n3\t3\r\n4 -1 0\r\n0 2\r\n5\r\n",
                 false)}) {
    INFO(text);
    CHECK(dense(text) == Dense{{{4, -1, 0}, {-1, 0, 2}, {0, 2, 5}}});
  }
  CHECK(dense(market_file("array real general\n3 2\n1 2 3 4 5 6\n")) ==
        Dense{{{1, 4, 0}, {2, 5, 0}, {3, 6, 0}}});
  CHECK(dense(market_file("array real general\n1 2\n1e308 1e308\n")) == Dense{{{1e308, 1e308, 0}}});
}

TEST_CASE("Matrix Market files that cannot be used", "[formats]") {
  const std::string real = market_file("coordinate real symmetric\n");
  check_refusals(
      files::read_coordinates, "k.mtx",
      {{"2 2 1\n1 1 1\n", "line 1: a Matrix Market file starts with"},
       {market_file("coordinate complex hermitian\n"),
        "line 1: the entries must be real or integer"},
       {market_file("coordinate pattern general\n"), "line 1: a pattern matrix has no values"},
       {market_file("array real skew-symmetric\n"), "line 1: the matrix must be general or symm"},
       {real + "% note\n", "line 2: the file ends before"},
       {real + "2 2\n", "line 2: expected the numbers of rows, columns and entries"},
       {real + "2 3 1\n", "line 2: a symmetric matrix must be square"},
       {real + "2000000000000 2000000000000 1\n", "line 2: the number of rows must be"},
       {real + "2 2 1e18\n", "line 2: the number of entries must be"},
       {real + "-2 -2 1\n", "line 2: the number of rows must be"},
       {market_file("array real general\n900000 900000\n"), "line 2: an array of 810000000000"},
       {real + "2 2 2\n1 1 1\n", "line 3: the file ends after 1 of the 2 entries that line 2"},
       {real + "2 2 1\n1 1 1\n2 2 1\n", "line 4: more entries than the 1"},
       {real + "2 2 2\n1 1 1\n2 2", "line 4: expected a row, a column and a value"},
       {real + "4 4 4\n1 1 1.0e+06\n2 2 1.0e+06\n3 3 1.0e+06\n4 4 1.0",
        "line 6: the file seems cut"},
       {real + "2 2 1\n0 1 1\n", "line 3: the row must be a whole number from 1 to 2"},
       {real + "2 2 1\n1 3 1\n", "line 3: the column must be"},
       {real + "2 2 1\n1 1 1,5\n", "line 3: \"1,5\" is not a number (the decimal mark is a point)"},
       {real + "2 2 1\n1 1 inf\n", "line 3: \"inf\" is not a finite"},
       {real + "2 2 2\n2 2 1e308\n2 2 1e308\n", "the entries in row 2, column 2 add up to more"},
       {real + "2 2 2\n2 1 1\n1 2 1\n", "line 4: a symmetric file holds one triangle"}});
}
