#pragma once

#include <list>
#include <optional>

#include "datatype/packed.h"
#include "p2p/p2p.h"

namespace skein::p2p {

/// The room that a program has given to the buffered sends of its process, or of one communicator or session.
///
/// The attached memory sets the budget, but the copies live on the heap. So they never fragment it, need no overhead,
/// and `MPI_BUFFER_AUTOMATIC` is merely a budget with no limit.
class SendBuffer {
 public:
  struct Attachment {
    void* address;
    std::size_t size;
    bool automatic;
  };

  bool attached() const { return attachment_.has_value(); }
  void attach(const Attachment& attachment);
  /// Flushes first.
  Attachment detach(engine::Engine& engine);

  /// Sends `message` without waiting. Throws if the messages that are still going leave no room for it.
  void send(Context& context, const Outgoing& message);

  /// A started request, which is done when the messages buffered so far have gone.
  Request& start_flush(engine::Engine& engine);
  void flush(engine::Engine& engine);

 private:
  struct Copy {
    Copy(SendBuffer& buffer, Context& on, const Outgoing& message);

    SendBuffer& owner;
    Ref<Context> context;
    Packed packed;
    engine::Send send;
    engine::Join join;
    std::vector<Request*> flushes;
    std::list<Copy>::iterator place;
  };

  bool has_room(std::size_t bytes);
  void require_room(std::size_t bytes);
  void release(Copy& copy);

  Lock lock_;
  std::optional<Attachment> attachment_;
  std::size_t used_ = 0;
  std::list<Copy> copies_;
};

/// A persistent request that sends `message`, at each start, through the buffer that `choose` then gives.
Request& prepare_buffered(Context& context, const Outgoing& message, SendBuffer& (*choose)(Context&));

}  // namespace skein::p2p
