#pragma once

#include <functional>
#include <vector>

namespace bench {

using Job = std::function<void()>;

// Seconds since some fixed moment.
using Clock = double (*)();
double thread_cpu_clock();
double process_cpu_clock();
double child_cpu_clock();  // of the processes that were started and waited for
double wall_clock();

// Seconds per call of each job: the minimum over rounds in which the jobs take turns, so that a
// busy spell on the machine falls on all alike. Short jobs are repeated within their turn.
std::vector<double> time_interleaved(const std::vector<Job>& jobs, int rounds,
                                     Clock clock = thread_cpu_clock);

}  // namespace bench
