#include "harness/memory.hpp"

#include <malloc.h>

#include <fstream>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

double status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;)
    if (word == field && status >> kibibytes) return 1024 * kibibytes;
  throw std::runtime_error("cannot read " + field + " from /proc/self/status");
}

void reset_peak() {
  std::ofstream file("/proc/self/clear_refs");
  if (!(file << "5" << std::flush))
    throw std::runtime_error("cannot reset the peak memory through /proc/self/clear_refs");
}

}  // namespace

double peak_memory(const Job& job) {
  // Freed pages would otherwise be used again without being counted.
  malloc_trim(0);
  reset_peak();
  const double before = status_bytes("VmRSS:");
  job();
  return whole_peak_memory() - before;
}

double whole_peak_memory() { return status_bytes("VmHWM:"); }

}  // namespace bench
