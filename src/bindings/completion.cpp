// Starting, waiting for, testing, cancelling and freeing requests.
//
// Each family of calls is one function. A wait differs from a test only in how it makes progress, and the get-status
// calls differ only in that their array is constant, so that the requests stay as they are.

#include <optional>

#include "bindings/guard.h"

using namespace skein;
using namespace skein::bindings;

namespace {

enum class Patience { test, wait };

/// Null for a null or inactive request, which the calls pass over.
Request* active_request(MPI_Request handle) {
  const std::uint64_t slot = abi::slot_of<Request>(handle);
  Request* request = slot == 0 ? nullptr : &object_at<Request>(slot);
  return request != nullptr && request->active() ? request : nullptr;
}

bool advance(Patience patience, Request& request) {
  engine::Channel& home = request.channel();
  if (patience == Patience::test) {
    return home.engine().test(home, [&] { return request.test(); });
  }
  if (!request.done()) {
    home.engine().wait(home, request.join());
  }
  return true;
}

/// Makes progress on the channels of the requests that are not done. A long array gets enough of it to be worth the
/// scan, or the calls that return a few requests at a time would take quadratic time.
void catch_up(std::span<const MPI_Request> handles) {
  engine::Channel* home = nullptr;
  bool scattered = false;
  for (const MPI_Request handle : handles) {
    if (Request* request = active_request(handle); request != nullptr && !request->test()) {
      scattered = scattered || (home != nullptr && home != &request->channel());
      home = &request->channel();
    }
  }
  const auto progress = [&] { return scattered ? home->engine().progress_everywhere() : home->progress(false); };
  for (std::size_t passes = 0; home != nullptr && progress() && passes < handles.size() / 64; ++passes) {
  }
}

/// Takes the result of a request that is done, and ends it.
void conclude(Request& request, MPI_Request& handle, MPI_Status* status) {
  handle = request.persistent() ? handle : null_handle<Request>();
  abi::StatusOut result(status);
  request.complete(result);
}

void conclude(Request& request, const MPI_Request& /*handle*/, MPI_Status* status) {
  abi::StatusOut result(status);
  request.report(result);
}

void store_empty(MPI_Status* status) {
  abi::store({}, status);
  if (!abi::ignored(status)) {
    status->MPI_ERROR = 0;
  }
}

/// The statuses of a call that concludes several requests. The standard wants their error fields set only if one of
/// those fails, but other MPIs always set them, and programs look.
class Statuses {
 public:
  explicit Statuses(MPI_Status* array) : array_(abi::ignored(array) ? nullptr : array) {}

  template <class Handle>
  void conclude_next(Request* request, Handle& handle) {
    MPI_Status* status = next();
    try {
      request != nullptr ? conclude(*request, handle, status) : store_empty(status);
      if (status != nullptr) {
        status->MPI_ERROR = 0;
      }
    } catch (const Error& error) {
      note(error);
    }
  }

  void skip_pending() {
    next();
    set_error(Errc::pending);
  }

  bool failed() const { return failure_.has_value(); }
  void check() const {
    if (failed()) [[unlikely]] {
      throw engine::RequestError(*failure_);
    }
  }

 private:
  MPI_Status* next() {
    ++count_;
    return array_ != nullptr ? array_ + count_ - 1 : nullptr;
  }

  void set_error(Errc code) const {
    if (array_ != nullptr) {
      array_[count_ - 1].MPI_ERROR = abi::error_to_abi(code);
    }
  }

  [[gnu::cold, gnu::noinline]] void note(const Error& error) {
    if (!failed()) {
      const auto* of_request = dynamic_cast<const engine::RequestError*>(&error);
      failure_.emplace(Error(Errc::in_status, error.what()),
                       of_request != nullptr ? of_request->context.get() : nullptr);
    }
    set_error(error.code());
  }

  MPI_Status* array_;
  std::size_t count_ = 0;
  std::optional<engine::RequestError> failure_;
};

template <class Handle>
void finish_one(Patience patience, Handle& handle, int& flag, MPI_Status* status) {
  Request* request = active_request(handle);
  flag = request == nullptr || advance(patience, *request);
  if (request == nullptr) {
    store_empty(status);
  } else if (flag) {
    conclude(*request, handle, status);
  }
}

template <class Handle>
void finish_all(Patience patience, std::span<Handle> handles, int& flag, MPI_Status* array) {
  const auto ready = [](MPI_Request handle) {
    Request* request = active_request(handle);
    return request == nullptr || advance(Patience::test, *request);
  };
  if (patience == Patience::test) {
    catch_up(handles);
  }
  flag = patience == Patience::wait || std::all_of(handles.begin(), handles.end(), ready);
  Statuses statuses(array);
  for (Handle& handle : flag ? handles : handles.first(0)) {
    Request* request = active_request(handle);
    // After a failure the rest may never finish, and the error must not wait for them.
    if (request == nullptr || advance(statuses.failed() ? Patience::test : Patience::wait, *request)) {
      statuses.conclude_next(request, handle);
    } else {
      statuses.skip_pending();
    }
  }
  statuses.check();
}

/// Makes progress until a request is done. Gives its index, the length if there is none yet, or nothing if none is
/// active.
std::optional<std::size_t> first_done(Patience patience, std::span<const MPI_Request> handles) {
  const auto first =
      std::find_if(handles.begin(), handles.end(), [](MPI_Request each) { return active_request(each) != nullptr; });
  if (first == handles.end()) {
    return std::nullopt;
  }
  auto found = first;
  engine::Channel& home = active_request(*first)->channel();
  bool scattered = false;
  const auto any_done = [&] {
    found = std::find_if(first, handles.end(), [&](MPI_Request handle) {
      Request* request = active_request(handle);
      scattered = scattered || (request != nullptr && &request->channel() != &home);
      return request != nullptr && request->test();
    });
    return found != handles.end();
  };
  if (patience == Patience::test) {
    home.engine().test(home, any_done);
    if (scattered && found == handles.end()) {
      catch_up(handles);
      any_done();
    }
  } else if (!any_done()) {
    home.engine().wait_until(home, any_done, scattered);
  }
  return found - handles.begin();
}

template <class Handle>
void finish_any(Patience patience, std::span<Handle> handles, int& index, int& flag, MPI_Status* status) {
  const std::optional<std::size_t> found = first_done(patience, handles);
  flag = found != handles.size();
  index = found && flag ? static_cast<int>(*found) : undefined;
  if (!found) {
    store_empty(status);
  } else if (flag) {
    conclude(*active_request(handles[index]), handles[index], status);
  }
}

template <class Handle>
void finish_some(Patience patience, std::span<Handle> handles, int& count, int* indices, MPI_Status* array) {
  array_of(indices, std::ssize(handles), "array_of_indices");
  catch_up(handles);  // Or one request that is always done would starve the others.
  const std::optional<std::size_t> found = first_done(patience, handles);
  count = found ? 0 : undefined;
  Statuses statuses(array);
  for (std::size_t index = found.value_or(handles.size()); index < handles.size(); ++index) {
    if (Request* request = active_request(handles[index]); request != nullptr && request->done()) {
      indices[count++] = static_cast<int>(index);
      statuses.conclude_next(request, handles[index]);
    }
  }
  statuses.check();
}

template <class Handle>
std::span<Handle> requests_of(Handle* handles, int count) {
  return array_of(handles, count, "array_of_requests", Errc::count);
}

void start(MPI_Request handle) {
  auto& request = object_of<Request>(handle);
  on_behalf_of(request, [&] {
    if (!request.persistent() || request.active()) [[unlikely]] {
      fail(Errc::request, "the request is {}", request.persistent() ? "active already" : "not persistent");
    }
    request.start();
  });
}

}  // namespace

[[gnu::flatten]] int PMPI_Start(MPI_Request* request) {
  return guarded([&] { start(out(request, "request")); });
}
SKEIN_EXPORT(MPI_Start);

[[gnu::flatten]] int PMPI_Startall(int count, MPI_Request requests[]) {
  return guarded([&] {
    for (const MPI_Request request : requests_of(requests, count)) {
      start(request);
    }
  });
}
SKEIN_EXPORT(MPI_Startall);

[[gnu::flatten]] int PMPI_Wait(MPI_Request* request, MPI_Status* status) {
  int done = 0;
  return guarded([&] { finish_one(Patience::wait, out(request, "request"), done, status); });
}
SKEIN_EXPORT(MPI_Wait);

[[gnu::flatten]] int PMPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  return guarded([&] { finish_one(Patience::test, out(request, "request"), out(flag, "flag"), status); });
}
SKEIN_EXPORT(MPI_Test);

int PMPI_Request_get_status(MPI_Request request, int* flag, MPI_Status* status) {
  return guarded([&] { finish_one(Patience::test, std::as_const(request), out(flag, "flag"), status); });
}
SKEIN_EXPORT(MPI_Request_get_status);

[[gnu::flatten]] int PMPI_Waitall(int count, MPI_Request requests[], MPI_Status* statuses) {
  int done = 0;
  return guarded([&] { finish_all(Patience::wait, requests_of(requests, count), done, statuses); });
}
SKEIN_EXPORT(MPI_Waitall);

int PMPI_Testall(int count, MPI_Request requests[], int* flag, MPI_Status* statuses) {
  return guarded([&] { finish_all(Patience::test, requests_of(requests, count), out(flag, "flag"), statuses); });
}
SKEIN_EXPORT(MPI_Testall);

int PMPI_Request_get_status_all(int count, const MPI_Request requests[], int* flag, MPI_Status* statuses) {
  return guarded([&] { finish_all(Patience::test, requests_of(requests, count), out(flag, "flag"), statuses); });
}
SKEIN_EXPORT(MPI_Request_get_status_all);

int PMPI_Waitany(int count, MPI_Request requests[], int* index, MPI_Status* status) {
  int done = 0;
  return guarded([&] { finish_any(Patience::wait, requests_of(requests, count), out(index, "index"), done, status); });
}
SKEIN_EXPORT(MPI_Waitany);

int PMPI_Testany(int count, MPI_Request requests[], int* index, int* flag, MPI_Status* status) {
  return guarded([&] {
    finish_any(Patience::test, requests_of(requests, count), out(index, "index"), out(flag, "flag"), status);
  });
}
SKEIN_EXPORT(MPI_Testany);

int PMPI_Request_get_status_any(int count, const MPI_Request requests[], int* index, int* flag, MPI_Status* status) {
  return guarded([&] {
    finish_any(Patience::test, requests_of(requests, count), out(index, "index"), out(flag, "flag"), status);
  });
}
SKEIN_EXPORT(MPI_Request_get_status_any);

int PMPI_Waitsome(int incount, MPI_Request requests[], int* outcount, int indices[], MPI_Status* statuses) {
  return guarded([&] {
    finish_some(Patience::wait, requests_of(requests, incount), out(outcount, "outcount"), indices, statuses);
  });
}
SKEIN_EXPORT(MPI_Waitsome);

int PMPI_Testsome(int incount, MPI_Request requests[], int* outcount, int indices[], MPI_Status* statuses) {
  return guarded([&] {
    finish_some(Patience::test, requests_of(requests, incount), out(outcount, "outcount"), indices, statuses);
  });
}
SKEIN_EXPORT(MPI_Testsome);

int PMPI_Request_get_status_some(int incount, const MPI_Request requests[], int* outcount, int indices[],
                                 MPI_Status* statuses) {
  return guarded([&] {
    finish_some(Patience::test, requests_of(requests, incount), out(outcount, "outcount"), indices, statuses);
  });
}
SKEIN_EXPORT(MPI_Request_get_status_some);

int PMPI_Cancel(MPI_Request* request) {
  return guarded([&] {
    auto& pending = object_of<Request>(out(request, "request"));
    on_behalf_of(pending, [&] { pending.cancel(); });
  });
}
SKEIN_EXPORT(MPI_Cancel);

int PMPI_Request_free(MPI_Request* request) {
  return guarded([&] {
    auto& freed = object_of<Request>(out(request, "request"));
    freed.leave_send_buffer();
    *request = null_handle<Request>();
    freed.free();
  });
}
SKEIN_EXPORT(MPI_Request_free);
