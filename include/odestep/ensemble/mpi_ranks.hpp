// As much of MPI as an ensemble needs.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "message.hpp"

namespace odestep::detail {

inline Failure check_mpi(MPI_Comm communicator) {
  int initialised = 0;
  int finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  if (initialised == 0 || finalised != 0)
    return refuse("MPI is not running; call MPI_Init_thread first, and MPI_Finalize afterwards");
  return communicator == MPI_COMM_NULL ? refuse("the communicator is MPI_COMM_NULL") : Failure{};
}

/// A communicator of the library's own, so that its messages cannot meet the user's.
class Ranks {
 public:
  explicit Ranks(MPI_Comm communicator) {
    MPI_Comm_dup(communicator, &own_);
    // A lost message would otherwise be a lost member.
    MPI_Comm_set_errhandler(own_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(own_, &rank);
    MPI_Comm_size(own_, &size);
  }
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks() { MPI_Comm_free(&own_); }

  int rank = 0;
  int size = 0;

  std::uint64_t all_reduce(std::uint64_t value, MPI_Op how) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, how, own_);
    return value;
  }

  void send(int to, auto value) const {
    Message<true> message;
    message.pass(value);
    MPI_Send(message.bytes.data(), static_cast<int>(message.bytes.size()), MPI_BYTE, to, 0, own_);
  }

  template <class Value>
  Value receive(int from) const {
    MPI_Status status;
    int length = 0;
    MPI_Probe(from, 0, own_, &status);
    MPI_Get_count(&status, MPI_BYTE, &length);
    Message<false> message{std::string(static_cast<std::size_t>(length), '\0')};
    MPI_Recv(message.bytes.data(), length, MPI_BYTE, from, 0, own_, MPI_STATUS_IGNORE);
    Value value;
    message.pass(value);
    return value;
  }

  /// A rank whose message is waiting, or 0.
  int next_sender() const {
    int waits = 0;
    MPI_Status status;
    // Open MPI answers first and only then looks for news, so it is asked twice.
    for (int round = 0; round < 2 && waits == 0; ++round)
      MPI_Iprobe(MPI_ANY_SOURCE, 0, own_, &waits, &status);
    return waits != 0 ? status.MPI_SOURCE : 0;
  }

 private:
  MPI_Comm own_ = MPI_COMM_NULL;
};

}  // namespace odestep::detail
