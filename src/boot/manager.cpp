#include "boot/manager.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <span>

#include "base/error.h"
#include "base/posix.h"

namespace skein::boot {
namespace {

class Pmi : public Manager {
 public:
  explicit Pmi(int descriptor) : socket_(descriptor) {
    // A program that this one starts must not speak on it too.
    int type = 0;
    if (socklen_t size = sizeof type; ::getsockopt(socket_, SOL_SOCKET, SO_TYPE, &type, &size) != 0) {
      fail(Errc::other, "PMI_FD names no socket: a process between the launcher and this one has closed it");
    }
    ::fcntl(socket_, F_SETFD, FD_CLOEXEC);
    rank = to_integer(variable("PMI_RANK")).value_or(-1);
    const int size = to_integer(variable("PMI_SIZE")).value_or(0);
    if (rank < 0 || rank >= size) {
      fail(Errc::other, "PMI_FD is set, but PMI_RANK and PMI_SIZE hold no rank of a job");
    }
    ask("init pmi_version=1 pmi_subversion=1");
    space_ = field(ask("get_my_kvsname"), "kvsname");
    program = std::max(0, to_integer(field(ask("get_appnum"), "appnum")).value_or(0));
    read_mapping(field(exchange(text("get kvsname={} key=PMI_process_mapping", space_)), "value"), size);
  }

  void fence() override { ask("barrier_in"); }
  void finalize() override { exchange("finalize"); }
  void abort(int status) override {
    send(text("abort exitcode={}", status));
    pollfd end{socket_, POLLIN};
    ::poll(&end, 1, 1000);  // Or our exit could be taken for the cause.
  }

 private:
  /// In "(vector,(0,2,4),(2,1,3))", two nodes from node 0 have four ranks each, and so on. The pattern repeats.
  void read_mapping(std::string mapping, int size) {
    std::ranges::replace_if(
        mapping, [](char letter) { return letter < '0' || letter > '9'; }, ' ');
    char* at = mapping.data();
    for (long first = 0, count = 1, each = 1; count > 0 && each > 0;) {
      first = std::strtol(at, &at, 10);
      count = std::strtol(at, &at, 10);
      each = std::strtol(at, &at, 10);
      for (long seat = 0; seat < count * each && nodes.size() < size; ++seat) {
        nodes.push_back(static_cast<int>(first + seat / each));
      }
    }
    // With no pattern, no rank is known to share a node.
    for (const int period = nodes.size(); nodes.size() < size;) {
      nodes.push_back(period > 0 ? nodes[nodes.size() - period] : static_cast<int>(nodes.size()));
    }
  }

  static std::string field(const std::string& answer, const std::string& name) {
    for (const std::string& pair : split(answer, ' ')) {
      if (pair.starts_with(name + '=')) {
        return pair.substr(name.size() + 1);
      }
    }
    return "";
  }

  bool send(const std::string& command) const {
    const std::string line = text("cmd={}\n", command);
    return TEMP_FAILURE_RETRY(::send(socket_, line.data(), line.size(), MSG_NOSIGNAL)) == line.size();
  }

  /// The answer is empty if the manager has gone.
  std::string exchange(const std::string& command) const {
    std::string answer;
    std::array<char, 2048> block;
    for (ssize_t size = send(command) ? 1 : 0; size > 0 && !answer.ends_with('\n');) {
      size = TEMP_FAILURE_RETRY(::read(socket_, block.data(), block.size()));
      answer.append(block.data(), std::max<ssize_t>(size, 0));
    }
    return answer.substr(0, answer.find('\n'));
  }

  std::string ask(const std::string& command) const {
    std::string answer = exchange(command);
    if (answer.empty() || to_integer(field(answer, "rc")).value_or(0) != 0) {
      fail(Errc::other, "the launcher on PMI_FD answers {:?} to {}", answer, split(command, ' ')[0]);
    }
    return answer;
  }

  void put_word(const std::string& key, const std::string& word) override {
    ask(text("put kvsname={} key={} value={}", space_, key, word));
  }
  std::string get_word(int /*from*/, const std::string& key) override {
    return field(ask(text("get kvsname={} key={}", space_, key)), "value");
  }

  int socket_;
  std::string space_;
};

/// The few parts of PMIx's standard ABI that are needed are declared here, so building needs no header of it.
class Pmix : public Manager {
 public:
  Pmix() : library_(::dlopen("libpmix.so.2", RTLD_LAZY | RTLD_GLOBAL)) {
    if (library_ == nullptr) {
      fail(Errc::other, "a PMIx launcher started this job, but its library is missing: {}", ::dlerror());
    }
    call("PMIx_Init", &self_, nullptr, std::size_t{0});
    rank = static_cast<int>(self_.rank);
    nodes.resize(number(whole_job, "pmix.job.size").value_or(0));
    if (rank >= nodes.size()) {
      fail(Errc::other, "PMIx does not tell the size of the job");
    }
    program = number(rank, "pmix.appnum").value_or(0);
    char* names = nullptr;
    call("PMIx_Resolve_nodes", self_.job.data(), &names);
    int node = 0;
    for (const std::string& name : split(Owned<char>(names, std::free).get(), ',')) {
      Process* peers = nullptr;
      std::size_t count = 0;
      call("PMIx_Resolve_peers", name.c_str(), self_.job.data(), &peers, &count);
      const Owned<Process> owner(peers, std::free);
      for (const Process& peer : std::span(peers, count)) {
        nodes.at(peer.rank) = node;
      }
      ++node;
    }
  }

  // A node that fetched a rank's values on demand would never see those that it puts later.
  void fence() override {
    const Info collect{{"pmix.collect"}, 0, {bool_type, {.flag = true}}};
    call("PMIx_Commit");
    call("PMIx_Fence", nullptr, std::size_t{0}, &collect, std::size_t{1});
  }
  void finalize() override { status_of("PMIx_Finalize", nullptr, std::size_t{0}); }
  void abort(int status) override { status_of("PMIx_Abort", status, "", nullptr, std::size_t{0}); }

 private:
  static constexpr std::uint32_t whole_job = UINT32_MAX - 1;
  static constexpr std::uint16_t bool_type = 1;
  static constexpr std::uint16_t string_type = 3;
  static constexpr std::uint8_t global_scope = 3;

  struct Process {
    std::array<char, 256> job;
    std::uint32_t rank;
  };
  struct Value {
    std::uint16_t type;
    union {
      char* string;
      bool flag;
      std::uint32_t number;
      std::array<std::uint64_t, 3> largest;
    };
  };
  struct Info {
    std::array<char, 512> key;
    std::uint32_t flags;
    Value value;
  };
  template <class T>
  using Owned = std::unique_ptr<T, decltype(&std::free)>;

  template <class... Args>
  int status_of(const char* function, Args... args) const {
    return reinterpret_cast<int (*)(Args...)>(::dlsym(library_, function))(args...);
  }

  template <class... Args>
  void call(const char* function, Args... args) const {
    if (const int status = status_of(function, args...); status != 0) {
      fail(Errc::other, "{} fails with status {}", function, status);
    }
  }

  Owned<Value> value_of(std::uint32_t owner, const char* key) const {
    const Process process{self_.job, owner};
    Value* value = nullptr;
    const int status = status_of("PMIx_Get", &process, key, nullptr, std::size_t{0}, &value);
    return {status == 0 ? value : nullptr, std::free};
  }

  std::optional<int> number(std::uint32_t owner, const char* key) const {
    const Owned<Value> value = value_of(owner, key);
    return value ? std::optional<int>(value->number) : std::nullopt;
  }

  void put_word(const std::string& key, const std::string& word) override {
    Value value{string_type, {const_cast<char*>(word.c_str())}};
    call("PMIx_Put", global_scope, key.c_str(), &value);
  }

  std::string get_word(int from, const std::string& key) override {
    const Owned<Value> value = value_of(from, key.c_str());
    if (!value || value->type != string_type) {
      fail(Errc::other, "PMIx does not have {}", key);
    }
    return Owned<char>(value->string, std::free).get();
  }

  void* library_;
  Process self_{};
};

}  // namespace

std::unique_ptr<Manager> Manager::pmi(int descriptor) {
  return std::make_unique<Pmi>(descriptor);
}

std::unique_ptr<Manager> Manager::pmix() {
  return std::make_unique<Pmix>();
}

// A value is a word of under 1,024 letters. So bytes go as two letters each, in parts that end in + but for the last.
void Manager::put(std::string_view name, std::string_view bytes) {
  constexpr std::size_t most = 400;
  for (std::size_t at = 0; at == 0 || at < bytes.size(); at += most) {
    std::string word;
    for (const unsigned char byte : bytes.substr(at, most)) {
      word += {static_cast<char>('a' + byte / 16), static_cast<char>('a' + byte % 16)};
    }
    put_word(text("skein.{}.{}.{}", name, rank, at), word + (at + most < bytes.size() ? '+' : '.'));
  }
}

std::string Manager::get(int from, std::string_view name) {
  const std::lock_guard locked(getting_);
  std::string bytes;
  for (std::string word = "+"; word.ends_with('+');) {
    word = get_word(from, text("skein.{}.{}.{}", name, from, bytes.size()));
    for (std::size_t at = 0; at + 1 < word.size(); at += 2) {
      bytes += static_cast<char>((word[at] - 'a') * 16 + word[at + 1] - 'a');
    }
  }
  return bytes;
}

}  // namespace skein::boot
