// An ensemble on a CUDA GPU, in batches with one member per thread.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "ensemble_job.hpp"
#include "stint.hpp"

namespace odestep {

/// In place of `EnsembleOptions`: runs the members on the calling thread's current CUDA device.
struct OnGpu {
  EnsembleOptions host{};  ///< Its threads finish what the GPU hands back.
};

/// Whether CUDA finds a device.
inline bool has_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

namespace detail {

/// One type for the kernel, since nvcc spells a kernel's own template arguments by their aliases,
/// which may name a lambda.
template <class State, class Method, class Gear>
struct GpuBatch {
  Course<State, Method> course;
  const Gear* equipment;
  std::size_t stride;  ///< 0 if all members share one equipment.
  Stint<State>* stints;
  std::size_t count;
};

template <class Batch>
__global__ void run_stints(Batch batch) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < batch.count) run_stint(batch.course, batch.equipment[i * batch.stride], batch.stints[i]);
}

/// Does nothing once `error` is set, so that one check after many calls is enough.
template <class Item>
class DeviceArray {
 public:
  DeviceArray(std::size_t size, cudaError_t& error) : error_(error) {
    if (error_ == cudaSuccess) error_ = cudaMalloc(&items_, size * sizeof(Item));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(items_); }

  Item* upload(const std::vector<Item>& from) {
    transfer(items_, from.data(), from.size(), cudaMemcpyHostToDevice);
    return items_;
  }
  /// Waits for the kernel, and so learns of its faults too.
  void download(std::vector<Item>& to) {
    transfer(to.data(), items_, to.size(), cudaMemcpyDeviceToHost);
  }

 private:
  void transfer(Item* to, const Item* from, std::size_t count, cudaMemcpyKind kind) {
    if (error_ == cudaSuccess && count > 0)
      error_ = cudaMemcpy(to, from, count * sizeof(Item), kind);
  }

  Item* items_ = nullptr;
  cudaError_t& error_;
};

template <class Job>
constexpr bool check_for_gpu() {
  using State = typename Job::State;
  constexpr bool fits = size_of<State> != Dynamic && Packable<ScalarOf<State>>;
  static_assert(fits, "odestep: on a GPU the state has a fixed size, and holds float or double");
  constexpr bool plain =
      Job::steps_plainly && !HasKnots<typename Job::OwnModel> && HasTableau<typename Job::Pair>;
  static_assert(
      plain,
      "odestep: a GPU takes an explicit Runge-Kutta or Nystrom method other than Rk4m, and a model "
      "without constraints, an invariant, a record or a sparse mass");
  constexpr bool flat = std::is_trivially_destructible_v<typename Job::OwnModel>;
  static_assert(flat, "odestep: a model is copied to the GPU as bytes, so it can own no memory");
  return fits && plain && flat;
}

template <class Model, class Members, class Method, class... Events, class Fold>
EnsembleOutcome run_on_gpu(const EnsembleJob<Model, Members, Method, Events...>& job,
                           const EnsembleOptions& options, Fold& fold) {
  using Job = EnsembleJob<Model, Members, Method, Events...>;
  using State = typename Job::State;
  using Gear = decltype(equipment_of(job, {}));
  constexpr bool each_its_own = size_of<typename Job::Parameters> != 0;

  // Enough to fill the largest GPU, unless that takes more than 64 MB.
  const std::size_t batch = std::min<std::size_t>(
      {job.count(), 1 << 19,
       (64 << 20) / (sizeof(Stint<State>) + (each_its_own ? sizeof(Gear) : 0)) + 1});

  const Settings<State> settings(job.options, size_of<State>, job.method);
  const auto legs = legs_of(settings, job.span);
  cudaError_t error = cudaSuccess;
  DeviceArray<Leg<ScalarOf<State>>> device_legs(legs.size(), error);
  DeviceArray<Gear> device_equipment(each_its_own ? batch : 1, error);
  DeviceArray<Stint<State>> device_stints(batch, error);
  const Course<State, Method> course{{},
                                     settings,
                                     static_cast<ScalarOf<State>>(job.span.t0),
                                     device_legs.upload(legs),
                                     legs.size()};

  EnsembleOutcome total;
  EnsembleOptions finishing{.threads = options.threads, .cancel = options.cancel};
  if (options.progress) {
    finishing.progress = [&](std::size_t done, std::size_t) {
      options.progress(total.done + done, job.count());
    };
  }
  std::vector<Gear> equipment;
  std::vector<Stint<State>> stints;
  while (error == cudaSuccess && total.status == Status::ok && total.done < job.count()) {
    const Portion portion{total.done, std::min(total.done + batch, job.count())};
    equipment.clear();
    stints.clear();
    for (std::size_t i = portion.begin; i < portion.end; ++i) {
      const auto member = job.member(i);
      stints.push_back({member.start});
      if (each_its_own || equipment.empty())
        equipment.push_back(equipment_of(job, member.parameters));
    }
    const Gear* gear = device_equipment.upload(equipment);
    Stint<State>* starts = device_stints.upload(stints);
    if (error != cudaSuccess) break;
    constexpr unsigned threads_per_block = 64;
    const auto blocks = static_cast<unsigned>((stints.size() - 1) / threads_per_block + 1);
    run_stints<<<blocks, threads_per_block>>>(
        GpuBatch<State, Method, Gear>{course, gear, each_its_own ? 1 : 0, starts, stints.size()});
    error = cudaGetLastError();
    device_stints.download(stints);
    if (error != cudaSuccess) break;
    const auto end =
        run_on_threads(StintsToResults<Job>{job, stints, portion.begin}, portion, finishing, fold);
    total = {end.status, end.reason, total.done + end.done, total.failed + end.failed};
  }
  if (error == cudaSuccess) return total;
  return {Status::device_error, cudaGetErrorString(error), total.done, total.failed};
}

template <class Job, class Fold>
EnsembleOutcome run_job(const OnGpu& where, const Job& job, Fold& fold) {
  constexpr bool of_runs = requires { typename Job::Pair; };
  static_assert(of_runs, "odestep: map_reduce runs on the processor, not on a GPU");
  if constexpr (of_runs) {
    if constexpr (check_for_gpu<Job>()) return run_on_gpu(job, where.host, fold);
  }
  return {};
}

}  // namespace detail
}  // namespace odestep
