// x86-64 machine code for a list of instructions, through Xbyak. Values get registers in order, and
// when those run out, the one whose next use is furthest away gives way (Belady's rule).
#pragma once

#include <xbyak/xbyak.h>
#include <xbyak/xbyak_util.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "elementary.hpp"
#include "instructions.hpp"

namespace odestep::detail {

/// A function (inputs, outputs, frame) that calls no other. The frame begins with the range flags,
/// and is otherwise its own.
struct X86Code : Xbyak::CodeGenerator {
  explicit X86Code(std::size_t likely_bytes) : CodeGenerator(likely_bytes, Xbyak::AutoGrow) {}

  std::size_t frame_size = 0;  ///< In numbers.
  std::vector<double> constants;
};

class X86Writer {
  using Code = Xbyak::CodeGenerator;
  using Operand = Xbyak::Operand;
  using Xmm = Xbyak::Xmm;
  static constexpr int none = -1;
  /// A short displacement has a sign, so it reaches twice as many constants from the middle.
  static constexpr int pool_bias = 1024;

 public:
  X86Writer(X86Code& code, InstructionList instructions, LaneLayout layout, bool has_avx512)
      : code_(code),
        list_(std::move(instructions.list)),
        layout_(layout),
        has_avx512_(has_avx512),
        calling_(&code, 3, list_.size() < 500 ? 5 : 11, 0, false),
        bases_{{code.rax}},
        values_(list_.size()),
        holders_(has_avx512 ? 32 : 16, none) {
    for (std::size_t k = 2; k < calling_.t.size(); ++k) bases_.push_back({calling_.t[k]});
    // AVX2 cannot spread an operand over its lanes.
    for (const double constant : instructions.constants)
      code.constants.insert(code.constants.end(), has_avx512 ? 1 : 4, constant);
    code.frame_size = (std::size_t(layout.lanes) + 7) / 8 * 8;
  }

  void write() {
    const int saved = new_room(2 * callee_saved);
    for (int k = 0; k < callee_saved; ++k) code_.vmovupd(in_frame(saved + 2 * k), Xmm(6 + k));
    code_.mov(pool(), reinterpret_cast<std::size_t>(code_.constants.data()) + pool_bias);
    Xbyak::Label round;
    if (has_rounds()) {
      code_.xor_(round_offset(), round_offset());
      code_.L(round);
    }
    for (now_ = 0; now_ < static_cast<int>(list_.size()); ++now_) {
      if (list_[now_].is_needed()) write(list_[now_]);
    }
    if (has_rounds()) {
      code_.add(round_offset(), 8 * layout_.width * layout_.packs);
      code_.cmp(round_offset(), 8 * layout_.lanes);
      code_.jb(round, Code::T_NEAR);
    }
    if (layout_.width > 2) code_.vzeroupper();
    for (int k = 0; k < callee_saved; ++k) code_.vmovupd(Xmm(6 + k), in_frame(saved + 2 * k));
    calling_.close();
  }

 private:
#ifdef XBYAK64_WIN
  static constexpr int callee_saved = 10;
#else
  static constexpr int callee_saved = 0;
#endif

  /// Where a value is in memory.
  enum class Home : std::uint8_t { nowhere, constant, uniform, input, output, frame };

  struct Value {
    int reg = none;
    int next_use = Instruction::never;
    Home home = Home::nowhere;
    int array = 0;
    int offset = 0;
  };

  struct Base {
    Xbyak::Reg64 reg;
    int key = none;
    int last_use = none;
  };

  // Memory.

  const Xbyak::Reg64& pool() const { return calling_.t[0]; }
  const Xbyak::Reg64& round_offset() const { return calling_.t[1]; }
  bool has_rounds() const { return layout_.lanes > layout_.width * layout_.packs; }
  bool is_scalar() const { return layout_.width == 1; }

  static std::size_t bytes(int numbers) { return sizeof(double) * numbers; }

  int new_room(int count) {
    const auto offset = static_cast<int>(code_.frame_size);
    code_.frame_size += (std::size_t(count) + layout_.width - 1) / layout_.width * layout_.width;
    return offset;
  }

  Xbyak::Address in_frame(int offset) const { return code_.ptr[calling_.p[2] + bytes(offset)]; }

  /// The last few arrays have their addresses in registers.
  Xbyak::Reg64 base_of(int array, bool is_output) {
    if (array == range_flags) return calling_.p[2];
    const int key = 2 * array + (is_output ? 1 : 0);
    auto base = std::ranges::find(bases_, key, &Base::key);
    if (base == bases_.end()) {
      base = std::ranges::min_element(bases_, {}, &Base::last_use);
      code_.mov(base->reg, code_.ptr[calling_.p[is_output ? 1 : 0] + bytes(array)]);
    }
    *base = {base->reg, key, now_};
    return base->reg;
  }

  /// Valid until the next is asked for.
  Xbyak::RegExp place_of(const Value& value) {
    if (value.home == Home::constant)
      return pool() + bytes(has_avx512_ ? value.offset : 4 * value.offset) - pool_bias;
    if (value.home == Home::frame) return calling_.p[2] + bytes(value.offset);
    const Xbyak::RegExp place =
        base_of(value.array, value.home == Home::output) + bytes(value.offset);
    return has_rounds() && value.home != Home::uniform ? place + round_offset() : place;
  }

  bool is_one_number(const Value& value) const {
    return value.home == Home::constant ? has_avx512_ : is_scalar() || value.home == Home::uniform;
  }

  Xmm vector(int reg) const {
    if (layout_.width == 8) return Xbyak::Zmm(reg);
    return layout_.width == 4 ? Xbyak::Ymm(reg) : Xmm(reg);
  }

  void spread(int reg, const Xbyak::Address& from) {
    if (layout_.width == 2) return code_.vmovddup(Xmm(reg), from);
    code_.vbroadcastsd(Xbyak::Ymm(reg, vector(reg).getKind(), 64 * layout_.width), from);
  }

  void load(int reg, const Value& value) {
    const Xbyak::Address from = code_.ptr[place_of(value)];
    if (is_scalar()) return code_.vmovsd(Xmm(reg), from);
    if (is_one_number(value)) return spread(reg, from);
    code_.vmovupd(vector(reg), from);
  }

  void store(const Value& to, int reg) {
    const Xbyak::Address place = code_.ptr[place_of(to)];
    if (is_scalar()) return code_.vmovsd(place, Xmm(reg));
    code_.vmovupd(place, vector(reg));
  }

  void give_home(Value& value) {
    if (value.home != Home::nowhere) return;
    if (free_rooms_.empty()) free_rooms_.push_back(new_room(layout_.width));
    value.home = Home::frame;
    value.offset = free_rooms_.back();
    free_rooms_.pop_back();
    store(value, value.reg);
  }

  // Registers. The present instruction's operands have the nearest use, so they stay.

  int free_register() {
    int furthest = 0;
    for (int reg = 0; reg < static_cast<int>(holders_.size()); ++reg) {
      if (holders_[reg] == none) return reg;
      if (values_[holders_[reg]].next_use > values_[holders_[furthest]].next_use) furthest = reg;
    }
    Value& evicted = values_[std::exchange(holders_[furthest], none)];
    give_home(evicted);
    evicted.reg = none;
    return furthest;
  }

  bool is_held(int id) const { return values_[id].reg != none; }

  Xmm in_register(int id) {
    if (!is_held(id)) {
      const int reg = free_register();
      load(reg, values_[id]);
      holders_[reg] = id;
      values_[id].reg = reg;
    }
    return vector(values_[id].reg);
  }

  /// Loads the value unless an instruction can read it from memory.
  void make_readable(int id, bool reads_one_number) {
    if (!has_avx512_ && is_one_number(values_[id]) && !reads_one_number) in_register(id);
  }

  /// Calls use(operand) with its register or its place.
  void with_operand(int id, int reg, bool reads_one_number, const auto& use) {
    if (reg != none) return use(vector(reg));
    const bool spreads = is_one_number(values_[id]) && !reads_one_number;
    use((spreads ? code_.ptr_b : code_.ptr)[place_of(values_[id])]);
  }

  bool dies(int k) const { return list_[now_].next_uses[k] == Instruction::never; }

  /// Moves the operands on to their next uses. The registers of those that have none are free.
  void release_operands() {
    const Instruction& now = list_[now_];
    for (int k = 0; k < 3 && now.operands[k] >= 0; ++k) {
      Value& value = values_[now.operands[k]];
      value.next_use = now.next_uses[k];
      if (dies(k) && value.reg != none) holders_[std::exchange(value.reg, none)] = none;
    }
  }

  Xmm define(int reg) {
    holders_[reg] = now_;
    values_[now_].reg = reg;
    return vector(reg);
  }

  Xmm result() {
    release_operands();
    return define(free_register());
  }

  // Instructions.

  void write(const Instruction& now) {
    values_[now_].next_use = now.first_use;
    switch (now.op) {
      case Op::constant:
        return settle(Home::constant);
      case Op::uniform:
        return settle(Home::uniform);
      case Op::input:
        return settle(Home::input);
      case Op::variable:
        write_store(now);
        break;
      case Op::lane:
        write_lane(now);
        break;
      case Op::multiply_add:
        write_multiply_add(now);
        break;
      case Op::select:
        write_select(now);
        break;
      default:
        now.operands[1] < 0 ? write_unary(now) : write_binary(now);
    }
    for (int k = 0; k < 3 && now.operands[k] >= 0; ++k) {
      Value& value = values_[now.operands[k]];
      if (dies(k) && std::exchange(value.home, Home::nowhere) == Home::frame)
        free_rooms_.push_back(value.offset);
    }
  }

  void settle(Home home) {
    const Instruction& now = list_[now_];
    values_[now_] = {none, now.first_use, home, now.array, now.offset};
  }

  void write_store(const Instruction& now) {
    Value& value = values_[now.operands[0]];
    in_register(now.operands[0]);
    const Value stored{value.reg, value.next_use, Home::output, now.array, now.offset};
    store(stored, value.reg);
    if (value.home == Home::nowhere) value = stored;
    release_operands();
  }

  /// By way of memory, since a load costs less than a shuffle.
  void write_lane(const Instruction& now) {
    Value& value = values_[now.operands[0]];
    give_home(value);
    const int reg = result().getIdx();
    spread(reg, code_.ptr[place_of(value) + bytes(now.offset)]);
  }

  void write_unary(const Instruction& now) {
    const Xmm x = in_register(now.operands[0]);
    const Xmm y = result();
    constexpr std::uint8_t down_and_quiet = 9;
    const auto count = static_cast<std::uint8_t>(now.offset);
    if (now.op == Op::shift_left) return code_.vpsllq(y, x, count);
    if (now.op == Op::shift_right) return code_.vpsrlq(y, x, count);
    if (now.op == Op::sqrt) return is_scalar() ? code_.vsqrtsd(y, x, x) : code_.vsqrtpd(y, x);
    has_avx512_ ? code_.vrndscalepd(y, x, down_and_quiet) : code_.vroundpd(y, x, down_and_quiet);
  }

  void write_binary(const Instruction& now) {
    int a = now.operands[0];
    int b = now.operands[1];
    const bool is_arithmetic = now.op < Op::less;
    const bool is_ordered = now.op == Op::subtract || now.op == Op::divide || now.op == Op::less ||
                            now.op == Op::less_equal;
    // These give their second operand if either is NaN, where ours give the first.
    const bool is_reversed = now.op == Op::min || now.op == Op::max;
    if (is_reversed || (!is_ordered && !is_held(a) && (is_held(b) || a < b))) std::swap(a, b);
    const bool reads_one_number = is_scalar() && is_arithmetic;
    const Xmm x = in_register(a);
    make_readable(b, reads_one_number);
    const int reg = values_[b].reg;
    const Xmm to = result();
    with_operand(b, reg, reads_one_number, [&](const Operand& y) { binary(now.op, to, x, y); });
  }

  void binary(Op op, const Xmm& to, const Xmm& x, const Operand& y) {
    Code& c = code_;
    switch (op) {
      case Op::add:
        return is_scalar() ? c.vaddsd(to, x, y) : c.vaddpd(to, x, y);
      case Op::subtract:
        return is_scalar() ? c.vsubsd(to, x, y) : c.vsubpd(to, x, y);
      case Op::multiply:
        return is_scalar() ? c.vmulsd(to, x, y) : c.vmulpd(to, x, y);
      case Op::divide:
        return is_scalar() ? c.vdivsd(to, x, y) : c.vdivpd(to, x, y);
      case Op::min:
        return is_scalar() ? c.vminsd(to, x, y) : c.vminpd(to, x, y);
      case Op::max:
        return is_scalar() ? c.vmaxsd(to, x, y) : c.vmaxpd(to, x, y);
      case Op::logical_and:
      case Op::bit_and:
        return c.vandpd(to, x, y);
      case Op::logical_or:
      case Op::bit_or:
        return c.vorpd(to, x, y);
      case Op::bit_xor:
        return c.vxorpd(to, x, y);
      default:
        break;
    }
    const std::uint8_t quiet_test = op == Op::less ? 0x11 : op == Op::less_equal ? 0x12 : 0;
    if (!has_avx512_) return c.vcmppd(to, x, y, quiet_test);
    const Xbyak::Opmask mask = new_mask(now_);
    c.vcmppd(mask, x, y, quiet_test);
    c.vpmovm2q(to, mask);
  }

  /// The last few truths are also kept in mask registers.
  Xbyak::Opmask new_mask(int id) {
    last_mask_ = (last_mask_ + 1) % masks_.size();
    masks_[last_mask_] = id;
    return Xbyak::Opmask(static_cast<int>(last_mask_) + 1);
  }

  Xbyak::Opmask mask_of(int id) {
    for (std::size_t k = 0; k < masks_.size(); ++k) {
      if (masks_[k] == id) return Xbyak::Opmask(static_cast<int>(k) + 1);
    }
    const Xmm truth = in_register(id);
    const Xbyak::Opmask mask = new_mask(id);
    code_.vpmovq2m(mask, truth);
    return mask;
  }

  void write_select(const Instruction& now) {
    const auto [condition, if_true, if_false] = now.operands;
    const Xbyak::Opmask mask = has_avx512_ ? mask_of(condition) : Xbyak::Opmask(0);
    const Xmm truth = has_avx512_ ? Xmm() : in_register(condition);
    const Xmm otherwise = in_register(if_false);
    make_readable(if_true, false);
    const int reg = values_[if_true].reg;
    const Xmm to = result();
    with_operand(if_true, reg, false, [&](const Operand& then) {
      if (has_avx512_) return code_.vblendmpd(to | mask, otherwise, then);
      code_.vblendvpd(to, otherwise, then, truth);
    });
  }

  /// The result overwrites an operand: at best one that dies, or else one that must be loaded.
  void write_multiply_add(const Instruction& now) {
    const auto merit = [&](int k) { return !is_held(now.operands[k]) ? 1 : dies(k) ? 2 : 0; };
    int taken = 2;
    for (const int k : {0, 1}) taken = merit(k) > merit(taken) ? k : taken;
    int first = now.operands[taken == 0 ? 1 : 0];
    int second = now.operands[taken == 2 ? 1 : 2];
    // The forms 213, 132 and 231 multiply the first by the result, or the second by it, or the
    // two by each other. Only the second may be in memory.
    const bool swaps = !is_held(first) && is_held(second);
    if (swaps) std::swap(first, second);
    const int form = taken == 2 ? 2 : swaps ? 1 : 0;

    const Xmm x = in_register(first);
    make_readable(second, is_scalar());
    const int second_reg = values_[second].reg;
    const Value& source = values_[now.operands[taken]];
    int reg = source.reg;
    if (reg == none || !dies(taken)) {
      reg = free_register();
      source.reg == none ? load(reg, source) : code_.vmovapd(vector(reg), vector(source.reg));
    }
    release_operands();
    const Xmm to = define(reg);
    const int signs = (now.negates_product ? 2 : 0) + (now.negates_addend ? 1 : 0);
    with_operand(second, second_reg, is_scalar(), [&](const Operand& y) {
      (code_.*multiply_adds[is_scalar() ? 1 : 0][signs][form])(to, x, y);
    });
  }

  using MultiplyAdd = void (Code::*)(const Xmm&, const Xmm&, const Operand&);
#define ODESTEP_FORMS(name, kind) \
  { &Code::name##213##kind, &Code::name##132##kind, &Code::name##231##kind }
  static constexpr MultiplyAdd multiply_adds[2][4][3]{
      {ODESTEP_FORMS(vfmadd, pd), ODESTEP_FORMS(vfmsub, pd), ODESTEP_FORMS(vfnmadd, pd),
       ODESTEP_FORMS(vfnmsub, pd)},
      {ODESTEP_FORMS(vfmadd, sd), ODESTEP_FORMS(vfmsub, sd), ODESTEP_FORMS(vfnmadd, sd),
       ODESTEP_FORMS(vfnmsub, sd)}};
#undef ODESTEP_FORMS

  X86Code& code_;
  std::vector<Instruction> list_;
  LaneLayout layout_;
  bool has_avx512_;
  Xbyak::util::StackFrame calling_;
  std::vector<Base> bases_;  // in short code, only those that need not be saved
  std::vector<Value> values_;
  std::vector<int> holders_;  // of the vector registers
  std::array<int, 7> masks_{none, none, none, none, none, none, none};
  std::size_t last_mask_ = 0;
  std::vector<int> free_rooms_;
  int now_ = 0;
};

}  // namespace odestep::detail
