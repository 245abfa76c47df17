// CUDA streams with their buffers, which are kept from one ensemble to the next: allocating pinned
// memory takes longer than a GPU needs for 65,536 short runs.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstddef>
#include <map>
#include <mutex>

namespace odestep::detail {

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

/// Borrows streams of the current context, which no other ensemble has meanwhile.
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

}  // namespace odestep::detail
