#pragma once

#include <poll.h>

#include <span>

#include "base/posix.h"
#include "engine/engine.h"

// Stream sockets, as the leaders of two groups use them to get acquainted. Every wait keeps messages moving.
namespace skein::dpm {

inline constexpr Clock::time_point never = Clock::time_point::max();

/// Waits until one of `descriptors` is ready. Returns false if `deadline` comes first. Throws if `home`, the
/// channel of those who wait for the outcome, breaks.
bool await(const engine::Channel& home, std::span<pollfd> descriptors, Clock::time_point deadline = never);

/// Writes all of `out` to `socket`, and fills `in` from it. Throws if the other end closes first.
void swap_over(engine::Engine& engine, int socket, Buffer out, Buffer in);

/// Begins to connect. A host that does not answer is given up after some seconds, and one that falls silent later after
/// SKEIN_LINK_TIMEOUT.
Descriptor dial(const SocketAddress& address, const Settings& settings);

/// A non-blocking socket that listens under an abstract name.
Descriptor listen_locally(std::string_view name);
/// The next connection that waits at `listener`, if there is one.
Descriptor next_caller(const Descriptor& listener);

/// Sends a few bytes, for which a new connection has room. Whether they arrive shows in the answer.
void say(const Descriptor& socket, std::string_view bytes);

}  // namespace skein::dpm
