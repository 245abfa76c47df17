#include "harness/timing.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstddef>
#include <ctime>
#include <limits>

namespace bench {
namespace {

// Long against the cost of reading a clock, short against the scheduler's time slice.
constexpr double shortest_turn = 5e-4;

double read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

double seconds(timeval time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

double time_turn(const Job& job, int& calls, Clock clock) {
  for (;; calls *= 2) {
    const double start = clock();
    for (int call = 0; call < calls; ++call) job();
    const double elapsed = clock() - start;
    if (elapsed >= shortest_turn) return elapsed / calls;
  }
}

}  // namespace

double thread_cpu_clock() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }
double process_cpu_clock() { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }
double wall_clock() { return read_clock(CLOCK_MONOTONIC); }

double child_cpu_clock() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

std::vector<double> time_interleaved(const std::vector<Job>& jobs, int rounds, Clock clock) {
  std::vector<double> best(jobs.size(), std::numeric_limits<double>::infinity());
  std::vector<int> calls(jobs.size(), 1);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < jobs.size(); ++i)
      best[i] = std::min(best[i], time_turn(jobs[i], calls[i], clock));
  }
  return best;
}

}  // namespace bench
