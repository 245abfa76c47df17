// A program on doubles, ready to run: as machine code where that can be had, or else interpreted.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "interpreter.hpp"

#if (defined(__x86_64__) || defined(_M_X64)) && !defined(__CUDACC__) && __has_include(<xbyak/xbyak.h>)
#define ODESTEP_HAS_XBYAK
#include "x86.hpp"
#endif

namespace odestep::detail {

#ifdef ODESTEP_HAS_XBYAK
inline constexpr bool can_write_machine_code = true;
#else
inline constexpr bool can_write_machine_code = false;
#endif

enum class InstructionSet { none, avx2, avx512 };

/// What this thread compiles uses nothing wider.
inline thread_local InstructionSet widest_allowed = InstructionSet::avx512;

inline InstructionSet best_instruction_set() {
#ifdef ODESTEP_HAS_XBYAK
  static const InstructionSet found = [] {
    using Cpu = Xbyak::util::Cpu;
    const Cpu cpu;
    if (!cpu.has(Cpu::tAVX2) || !cpu.has(Cpu::tFMA)) return InstructionSet::none;
    const bool is_wide =
        cpu.has(Cpu::tAVX512F) && cpu.has(Cpu::tAVX512DQ) && cpu.has(Cpu::tAVX512VL);
    return is_wide ? InstructionSet::avx512 : InstructionSet::avx2;
  }();
  return std::min(found, widest_allowed);
#else
  return InstructionSet::none;
#endif
}

class Kernel {
 public:
  Kernel(Program program, int lanes, InstructionSet set)
      : program_(std::move(program)), lanes_(lanes) {
    mixes_lanes_ = std::any_of(program_.nodes.begin(), program_.nodes.end(),
                               [](const Node& node) { return node.op == Op::lane; });
    if (set != InstructionSet::none && !program_.failure) generate(set);
  }

  Failure failure() const { return program_.failure; }
  std::size_t outputs() const { return program_.outputs.size(); }
  bool is_native() const { return entry_ != nullptr; }

  /// As `interpret`. No output may lie on an input.
  ODESTEP_HOST_INLINE void operator()(const double* const* inputs, double* const* outputs) const {
    if (entry_ == nullptr) [[unlikely]]
      return run_interpreter(inputs, outputs, nullptr);
    alignas(64) std::array<double, 256> near_frame;
    double* const frame = frame_size_ <= near_frame.size() ? near_frame.data() : far_frame();
    entry_(inputs, outputs, frame);
    std::uint64_t flags = 0;
    for (int lane = 0; lane < flag_count_; ++lane) flags |= bit_cast<std::uint64_t>(frame[lane]);
    if (flags >> 63 != 0) [[unlikely]]
      run_interpreter(inputs, outputs, mixes_lanes_ ? nullptr : frame);
  }

 private:
  void generate([[maybe_unused]] InstructionSet set) {
#ifdef ODESTEP_HAS_XBYAK
    const Program lowered = lower(program_);
    if (lowered.failure) return;
    LaneLayout layout{lanes_, set == InstructionSet::avx512 ? 8 : 4};
    while (lanes_ % layout.width != 0) layout.width /= 2;
    const int registers = lanes_ / layout.width;
    // Two packs hide each other's latency, but lose more if they overflow the decoded-code cache.
    const bool has_room = layout.width == 8 || lowered.size() <= 2400;
    layout.packs = mixes_lanes_ ? registers : registers % 2 == 0 && has_room ? 2 : 1;

    auto code = std::make_shared<X86Code>(4096 + 8 * lowered.nodes.size() * layout.packs);
    X86Writer(*code, InstructionList(lowered, layout), layout, set == InstructionSet::avx512)
        .write();
    // The memory was writable, and is now executable instead, if the system allows that.
    if (!code->setProtectModeRE(false)) return;
    entry_ = code->getCode<Entry>();
    frame_size_ = code->frame_size;
    const bool has_flags = !lowered.outputs.empty() && lowered.outputs.back().array == range_flags;
    flag_count_ = has_flags ? lanes_ : 0;
    code_ = std::move(code);
#endif
  }

  ODESTEP_OUTLINE double* far_frame() const {
    struct alignas(64) Line {
      std::array<double, 8> numbers;
    };
    static thread_local std::vector<Line> frame;
    if (8 * frame.size() < frame_size_) frame.resize(frame_size_ / 8 + 1);
    return reinterpret_cast<double*>(frame.data());
  }

  /// With `flags`, only for the lanes that have theirs set, so that no lane depends on another.
  ODESTEP_OUTLINE void run_interpreter(const double* const* inputs, double* const* outputs,
                                       const double* flags) const {
    if (lanes_ == 1) return interpret(program_, inputs, outputs);
    interpret(program_, inputs, outputs, lanes_,
              [&](std::size_t lane) { return flags == nullptr || std::signbit(flags[lane]); });
  }

  using Entry = void (*)(const double* const*, double* const*, double*);

  Entry entry_ = nullptr;
  std::size_t frame_size_ = 0;
  int flag_count_ = 0;
  Program program_;
  int lanes_;
  bool mixes_lanes_;
  std::shared_ptr<const void> code_;
};

/// Things that are built when they are first asked for, by any thread, and then never change.
template <class Item>
class LazyCache {
 public:
  /// The types and the number name the item that make() gives.
  template <class... Name>
  const Item& get(const auto& make, int number = 0) const {
    if (const Item* item = find(&tag<Name...>, number)) [[likely]]
      return *item;
    const std::lock_guard lock(mutex_);
    if (const Item* item = find(&tag<Name...>, number)) return *item;
    Item item = make();  // which may ask for others
    last_.reset(new Entry{&tag<Name...>, number, std::move(item), std::move(last_)});
    published_.store(last_.get(), std::memory_order_release);
    return last_->item;
  }

 private:
  template <class... Name>
  static inline char tag;

  struct Entry {
    const char* tag;
    int number;
    Item item;
    std::unique_ptr<const Entry> earlier;
  };

  const Item* find(const char* name, int number) const {
    const Entry* entry = published_.load(std::memory_order_acquire);
    while (entry != nullptr && (entry->tag != name || entry->number != number))
      entry = entry->earlier.get();
    return entry == nullptr ? nullptr : &entry->item;
  }

  mutable std::recursive_mutex mutex_;
  mutable std::unique_ptr<const Entry> last_;
  mutable std::atomic<const Entry*> published_ = nullptr;
};

}  // namespace odestep::detail
