// An ensemble on a CUDA GPU, in batches with one member per thread. Several batches are under way
// at once, so that the host fills and folds some while the device runs the others.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <type_traits>
#include <vector>

#include "device_run.hpp"
#include "ensemble_job.hpp"
#include "fields.hpp"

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

/// A stream, with a buffer in pinned memory and its twin on the device.
struct BufferedStream {
  cudaStream_t stream = nullptr;
  char* host = nullptr;
  char* device = nullptr;
  std::size_t capacity = 0;

  cudaError_t reserve(std::size_t bytes) {
    if (bytes <= capacity) return cudaSuccess;
    cudaFreeHost(host);
    cudaFree(device);
    *this = {stream};
    cudaError_t error = stream == nullptr ? cudaStreamCreate(&stream) : cudaSuccess;
    if (error == cudaSuccess) error = cudaMallocHost(&host, bytes);
    if (error == cudaSuccess) error = cudaMalloc(&device, bytes);
    if (error == cudaSuccess) capacity = bytes;
    return error;
  }
};

/// Borrows streams of the current context, which no other ensemble has meanwhile. They are kept
/// from one ensemble to the next: allocating pinned memory takes longer than 65,536 short runs.
class BorrowedStreams {
 public:
  static constexpr std::size_t count = 8;

  /// The default stream's number differs for each device, and after each cudaDeviceReset.
  BorrowedStreams() : error_(cudaStreamGetId(cudaStreamLegacy, &context_)) {
    if (error_ != cudaSuccess) return;
    const std::lock_guard lock(mutex_);
    if (const auto spare = spares_.extract(context_)) streams_ = spare.mapped();
  }
  BorrowedStreams(const BorrowedStreams&) = delete;
  BorrowedStreams& operator=(const BorrowedStreams&) = delete;

  /// Waits for work that an early end has left under way.
  ~BorrowedStreams() {
    if (error_ != cudaSuccess) return;
    for (const BufferedStream& each : streams_) {
      if (each.stream != nullptr) cudaStreamSynchronize(each.stream);
    }
    const std::lock_guard lock(mutex_);
    spares_.emplace(context_, streams_);
  }

  /// Why there is no context, if there is none.
  cudaError_t error() const { return error_; }

  /// The batches take the streams in turn.
  BufferedStream& of_batch(std::size_t batch) { return streams_[batch % count]; }

 private:
  using Streams = std::array<BufferedStream, count>;

  // CUDA frees these with their context.
  static inline std::multimap<unsigned long long, Streams> spares_;
  static inline std::mutex mutex_;

  unsigned long long context_ = 0;
  cudaError_t error_;
  Streams streams_{};
};

/// One type for the kernel, since nvcc spells a kernel's own template arguments by their aliases,
/// which may name a lambda.
template <class State, class Method, class Functions>
struct KernelArguments {
  /// As the compiler's present pass lays out what host and device exchange.
  static ODESTEP_HOST_DEVICE std::size_t exchanged_size() {
    return sizeof(KernelArguments) + sizeof(Functions) + sizeof(DeviceRun<State>);
  }

  DeviceProblem<State, Method> problem;
  const Functions* functions;
  std::size_t stride;  ///< 0 if all members share their functions.
  const State* starts;
  DeviceRun<State>* runs;
  std::size_t count;
};

template <class Arguments>
__global__ void ensemble_kernel(std::size_t size_on_host, Arguments batch) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (size_on_host != Arguments::exchanged_size() || i >= batch.count) return;
  std::remove_pointer_t<decltype(batch.runs)> run{batch.starts[i]};
  run_on_device(batch.problem, batch.functions[i * batch.stride], run);
  batch.runs[i] = run;
}

/// Not by <<<...>>>, whose fault only cudaGetLastError tells, mixed with the program's earlier
/// ones.
template <class Arguments>
cudaError_t launch_kernel(const Arguments& batch, cudaStream_t stream) {
  constexpr unsigned threads_per_block = 64;
  cudaLaunchConfig_t config{};
  config.gridDim = static_cast<unsigned>((batch.count - 1) / threads_per_block + 1);
  config.blockDim = threads_per_block;
  config.stream = stream;
  return cudaLaunchKernelEx(&config, ensemble_kernel<Arguments>, Arguments::exchanged_size(),
                            batch);
}

inline Failure device_failure(cudaError_t error) {
  if (error != cudaErrorIllegalAddress) return {Status::device_error, cudaGetErrorString(error)};
  return {
      Status::device_error,
      "the GPU met an illegal address, as when a model or an event points to the host's memory"};
}

/// The host's addresses mean nothing on the device. A pointer to data may be to managed memory.
template <class T>
struct StaysOnHost
    : std::bool_constant<refers_elsewhere<T> || std::is_function_v<std::remove_pointer_t<T>>> {};

template <class Job>
constexpr bool check_for_gpu() {
  using State = typename Job::State;
  constexpr bool fits = size_of<State> != Dynamic && Packable<ScalarOf<State>>;
  static_assert(fits, "odestep: on a GPU the state has a fixed size, and holds float or double");
  constexpr bool plain = Job::steps_plainly && !MayLackHooks<typename Job::OwnModel> &&
                         !HasKnots<typename Job::OwnModel> && HasTableau<typename Job::Pair>;
  static_assert(
      plain,
      "odestep: a GPU takes an explicit Runge-Kutta or Nystrom method other than Rk4m, and a model "
      "without constraints, an invariant, a record or a sparse mass");
  constexpr bool flat = !contains<StaysOnHost, decltype(functions_of(std::declval<Job>(), {}))>();
  static_assert(
      flat,
      "odestep: a model and its events are copied to the GPU as bytes, so they can hold no "
      "vector of dynamic size, Map, span, virtual function or pointer to a function");
  return fits && plain && flat;
}

/// An ensemble's batches, on their way to the device and back.
template <class Job>
class GpuPipeline {
  using Method = std::remove_cvref_t<decltype(Job::method)>;
  using State = typename Job::State;
  using Time = ScalarOf<State>;
  using Functions = decltype(functions_of(std::declval<Job>(), {}));
  static constexpr bool has_parameters = size_of<typename Job::Parameters> != 0;
  static constexpr std::size_t depth = BorrowedStreams::count;

 public:
  GpuPipeline(const Job& job, const Settings<State>& settings, BorrowedStreams& streams)
      : job_(job),
        intervals_(intervals_of(settings, job.span)),
        problem_{{}, settings, static_cast<Time>(job.span.t0), nullptr, intervals_.size()},
        streams_(streams) {
    // Together they fill the largest GPU, unless that takes more than 64 MB.
    constexpr std::size_t bytes_each =
        sizeof(State) + sizeof(DeviceRun<State>) + (has_parameters ? sizeof(Functions) : 0);
    constexpr std::size_t most =
        std::min<std::size_t>(1 << 19, (64 << 20) / bytes_each) / depth + 1;
    batch_size_ = std::min(most, std::max<std::size_t>((job.count() - 1) / depth + 1, 1024));
    functions_at_ = aligned(intervals_.size() * sizeof(Interval<Time>));
    starts_at_ = aligned(functions_at_ + (has_parameters ? batch_size_ : 1) * sizeof(Functions));
    runs_at_ = aligned(starts_at_ + batch_size_ * sizeof(State));
  }

  EnsembleOutcome run(const EnsembleOptions& options, auto& fold) {
    const std::size_t batches = (job_.count() - 1) / batch_size_ + 1;
    EnsembleOutcome total;
    std::size_t launched = 0;
    for (std::size_t batch = 0; batch < batches && total.status == Status::ok; ++batch) {
      cudaError_t error = cudaSuccess;
      for (; error == cudaSuccess && launched < std::min(batch + depth, batches); ++launched)
        error = launch(launched);
      const BufferedStream& buffers = streams_.of_batch(batch);
      if (error == cudaSuccess) error = cudaStreamSynchronize(buffers.stream);
      if (error != cudaSuccess) return early_end(device_failure(error), total);
      const std::span runs(at<const DeviceRun<State>>(buffers.host, runs_at_),
                           members_of(batch).size());
      total = fold_device_runs(job_, runs, options, fold, total);
    }
    return total;
  }

 private:
  static std::size_t aligned(std::size_t offset) { return (offset + 255) / 256 * 256; }

  template <class Item>
  static Item* at(char* buffer, std::size_t offset) {
    return reinterpret_cast<Item*>(buffer + offset);
  }

  Batch members_of(std::size_t batch) const {
    const std::size_t begin = batch * batch_size_;
    return {begin, begin + std::min(batch_size_, job_.count() - begin)};
  }

  void fill(char* buffer, Batch members) const {
    std::uninitialized_copy(intervals_.begin(), intervals_.end(), at<Interval<Time>>(buffer, 0));
    for (std::size_t k = 0; k < members.size(); ++k) {
      const auto member = job_.member(members.begin + k);
      std::construct_at(at<State>(buffer, starts_at_) + k, member.start);
      if (has_parameters || k == 0)
        std::construct_at(at<Functions>(buffer, functions_at_) + k,
                          functions_of(job_, member.parameters));
    }
  }

  cudaError_t launch(std::size_t batch) {
    const Batch members = members_of(batch);
    BufferedStream& buffers = streams_.of_batch(batch);
    const std::size_t output = members.size() * sizeof(DeviceRun<State>);
    cudaError_t error = buffers.reserve(runs_at_ + output);
    if (error != cudaSuccess) return error;
    const auto [stream, host, device, capacity] = buffers;
    fill(host, members);

    problem_.intervals = at<Interval<Time>>(device, 0);
    const auto* functions = at<Functions>(device, functions_at_);
    auto* runs = at<DeviceRun<State>>(device, runs_at_);
    const KernelArguments<State, Method, Functions> work{
        problem_, functions,     has_parameters ? 1 : 0, at<State>(device, starts_at_),
        runs,     members.size()};
    error = cudaMemcpyAsync(device, host, runs_at_, cudaMemcpyHostToDevice, stream);
    if (error == cudaSuccess) error = cudaMemsetAsync(runs, 0, output, stream);
    if (error == cudaSuccess) error = launch_kernel(work, stream);
    if (error != cudaSuccess) return error;
    return cudaMemcpyAsync(host + runs_at_, runs, output, cudaMemcpyDeviceToHost, stream);
  }

  const Job& job_;
  std::vector<Interval<Time>> intervals_;
  DeviceProblem<State, Method> problem_;
  BorrowedStreams& streams_;
  std::size_t batch_size_;
  // A buffer holds the intervals, and from these offsets the functions, starts and runs.
  std::size_t functions_at_;
  std::size_t starts_at_;
  std::size_t runs_at_;
};

template <class Job, class Fold>
EnsembleOutcome run_job(const OnGpu& where, const Job& job, Fold& fold) {
  constexpr bool of_runs = requires { typename Job::Pair; };
  static_assert(of_runs, "odestep: map_reduce runs on the processor, not on a GPU");
  if constexpr (of_runs) {
    if constexpr (check_for_gpu<Job>()) {
      if (const Failure failure = check_threads(where.host)) return early_end(failure);
      BorrowedStreams streams;
      if (streams.error() != cudaSuccess) return early_end(device_failure(streams.error()));
      if (job.count() > 0)
        return GpuPipeline<Job>(job, device_settings(job), streams).run(where.host, fold);
    }
  }
  return {};
}

}  // namespace detail
}  // namespace odestep
