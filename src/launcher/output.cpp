#include "launcher/output.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <ctime>

#include "base/error.h"
#include "launcher/process.h"

namespace skein::launcher {
namespace {

/// How much may wait, in the queue or for the floor, before ranks are made to wait instead.
constexpr std::size_t backlog_limit = 256 << 10;
/// The most that a pipe can be grown to hold without privilege.
constexpr std::size_t largest_pipe = 1 << 20;

/// The C library writes each line at once only to a terminal. The reader is missing if the system has none to give.
std::pair<Descriptor, Descriptor> open_terminal() {
  constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Descriptor reader(::posix_openpt(flags));
  Descriptor writer(reader && ::unlockpt(reader.get()) == 0 ? ::ioctl(reader.get(), TIOCGPTPEER, flags) : -1);
  termios settings{};
  if (!writer || ::tcgetattr(writer.get(), &settings) != 0) {
    return {};
  }
  settings.c_oflag &= ~OPOST;
  ::tcsetattr(writer.get(), TCSANOW, &settings);
  if (winsize size{}; ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) {
    ::ioctl(writer.get(), TIOCSWINSZ, &size);
  }
  return {std::move(reader), std::move(writer)};
}

Descriptor create_file(const std::string& path) {
  const std::string failure = text("cannot create {:?}", path);
  for (std::size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    ::mkdir(path.substr(0, slash).c_str(), 0777);
  }
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) {
    fail_system(failure);
  }
  return file;
}

const char* name_of(int stream) {
  return stream == STDOUT_FILENO ? "stdout" : "stderr";
}

}  // namespace

Output::Output(Loop& loop, OutputStyle style, std::function<void(int)> on_failure)
    : loop_(loop),
      style_(std::move(style)),
      on_failure_(std::move(on_failure)),
      writable_{Watch(loop, STDOUT_FILENO, EV_WRITE, [this] { flush(); }),
                Watch(loop, STDERR_FILENO, EV_WRITE, [this] { flush(); })} {
  std::array<struct stat, 2> files{};
  ::fstat(STDOUT_FILENO, &files[0]);
  ::fstat(STDERR_FILENO, &files[1]);
  one_floor_ = files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino;
  for (Floor& floor : floors_) {
    floor.patience.emplace(loop, [this, &floor] {
      floor.contested = !congested_;  // A speaker that we are holding up is not to blame.
      serve(floor);
    });
  }
}

Descriptor Output::open(int rank, int ranks, int stream) {
  auto [reader, writer] = stream == STDOUT_FILENO ? open_terminal() : std::pair<Descriptor, Descriptor>();
  if (!reader) {
    Pipe pipe;
    reader = std::move(pipe.reader);
    writer = std::move(pipe.writer);
  }
  Source& source = add(rank, stream, std::move(reader));
  if (!style_.folder.empty()) {
    const std::size_t digits = std::to_string(ranks).size();
    source.copy = create_file(text("{}/{}/rank.{:0{}}/{}", style_.folder, style_.job, rank, digits, name_of(stream)));
  }
  return std::move(writer);
}

Output::Source& Output::add(int rank, int stream, Descriptor reader) {
  if (rank < 0) {  // Spawned jobs come and go.
    sources_.remove_if(
        [&](const Source& old) { return !old.input && old.held.empty() && floor_of(old.stream).speaker != &old; });
  }
  ::fcntl(reader.get(), F_SETFL, O_NONBLOCK);
  Source& source = sources_.emplace_back();
  source.rank = rank;
  source.stream = stream;
  source.input = std::move(reader);
  source.watch.emplace(loop_, source.input.get(), EV_READ, [this, &source] { read(source); }).start();
  ++writers_;
  return source;
}

std::size_t Output::read(Source& source) {
  std::array<char, 64 << 10> buffer;
  const ssize_t size = ::read(source.input.get(), buffer.data(), buffer.size());
  if (size <= 0) {
    if (size == 0 || errno != EAGAIN) {  // A terminal ends with EIO.
      stop_reading(source);
    }
    return 0;
  }
  const std::string_view bytes(buffer.data(), size);
  errno = ENOSPC;  // What a short write to a file means.
  if (source.copy && ::write(source.copy.get(), bytes.data(), size) != size) {
    on_failure_(errno);
  }
  if (source.held.empty()) {
    floor_of(source.stream).waiting.push_back(&source);
  }
  source.held += bytes;
  source.binary = source.binary || bytes.find('\0') != std::string_view::npos;
  serve(floor_of(source.stream));
  pace(source);
  return size;
}

void Output::stop_reading(Source& source) {
  if (source.input) {
    source.watch.reset();
    source.input = Descriptor();
    --writers_;
    serve(floor_of(source.stream));
  }
}

void Output::close() {
  for (Source& source : sources_) {
    for (std::size_t total = 0, size = 1; source.input && size > 0 && total < largest_pipe; total += size) {
      size = read(source);
    }
    stop_reading(source);
  }
}

void Output::serve(Floor& floor) {
  while (!floor.waiting.empty()) {
    auto next = floor.waiting.begin();
    if (const Source* speaker = floor.speaker) {
      const auto own = std::ranges::find(floor.waiting, speaker);
      if (own != floor.waiting.end()) {
        next = own;
      } else if (speaker->input && !floor.contested) {
        floor.patience->start_in(1);
        break;
      }
    }
    // The start of a further line goes to the back of the queue, so that no rank keeps the floor for ever.
    Source& source = **next;
    floor.waiting.erase(next);
    const std::size_t end = source.held.rfind('\n');
    const std::size_t size = end == std::string::npos ? source.held.size() : end + 1;
    emit(floor, source, std::string_view(source.held).substr(0, size));
    source.held.erase(0, size);
    if (!source.held.empty()) {
      floor.waiting.push_back(&source);
    }
    pace(source);
  }
  flush();
}

void Output::emit(Floor& floor, Source& source, std::string_view bytes) {
  bool line_start = floor.speaker != &source;
  if (line_start && floor.speaker != nullptr && !floor.speaker->binary && !source.binary) {
    enqueue(source.stream, "\n");
  }
  if (line_start || bytes.ends_with('\n')) {
    floor.patience->stop();
    floor.contested = false;
  }
  floor.speaker = bytes.ends_with('\n') ? nullptr : &source;
  const std::string prefix = source.rank >= 0 ? label(source) : "";
  for (; !bytes.empty(); line_start = true) {
    const std::size_t size = prefix.empty() ? bytes.size() : std::min(bytes.find('\n'), bytes.size() - 1) + 1;
    enqueue(source.stream, line_start ? prefix : "");
    enqueue(source.stream, bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
}

std::string Output::label(const Source& source) const {
  std::string label;
  if (style_.timestamps) {
    const std::time_t now = std::time(nullptr);
    label.resize(64);
    label.resize(std::strftime(label.data(), label.size(), "%F %T ", std::localtime(&now)));
  }
  if (style_.tag == OutputStyle::Tag::rank) {
    label += style_.job == 1 ? text("[{}] ", source.rank) : text("[{},{}] ", style_.job, source.rank);
  } else if (style_.tag == OutputStyle::Tag::rank_and_stream) {
    label += text("[{},{}]<{}>:", style_.job, source.rank, name_of(source.stream));
  }
  return label;
}

void Output::say(const std::string& line) {
  const bool mid_line = std::exchange(floor_of(STDERR_FILENO).speaker, nullptr) != nullptr;
  enqueue(STDERR_FILENO, text("{}{}\n", mid_line ? "\n" : "", line));
  flush();
}

void Output::enqueue(int stream, std::string_view bytes) {
  if (queue_.empty() || queue_.back().stream != stream || queue_.back().sent > 0) {
    queue_.push_back({stream});
  }
  queue_.back().bytes += bytes;
  queued_ += bytes.size();
}

// Our streams are shared with other processes, so they cannot be made non-blocking. A pipe that polls as writable
// takes PIPE_BUF bytes without blocking.
void Output::flush() {
  for (Watch& watch : writable_) {
    watch.stop();
  }
  while (!queue_.empty()) {
    Block& block = queue_.front();
    const std::size_t left = block.bytes.size() - block.sent;
    pollfd query{block.stream, POLLOUT};
    const bool ready = ::poll(&query, 1, 0) > 0;
    ssize_t size = ready ? ::write(block.stream, &block.bytes[block.sent], std::min<std::size_t>(left, PIPE_BUF)) : -1;
    if (size < 0 && (!ready || errno == EAGAIN)) {
      writable_[block.stream - 1].start();
      break;
    }
    if (size < 0) {
      on_failure_(errno);
      size = left;
    }
    block.sent += size;
    queued_ -= size;
    if (size == left) {
      queue_.pop_front();
    }
  }
  if (congested_ ? queued_ == 0 : queued_ > backlog_limit) {
    congested_ = !congested_;
    for (Source& source : sources_) {
      pace(source);
    }
    // The speaker gets a fresh second to finish its line.
    for (Floor& floor : floors_) {
      floor.patience->stop();
      if (!floor.waiting.empty() && !congested_) {
        floor.patience->start_in(1);
      }
    }
  }
}

void Output::pace(Source& source) const {
  if (source.watch && (congested_ || source.held.size() > backlog_limit)) {
    source.watch->stop();
  } else if (source.watch) {
    source.watch->start();
  }
}

}  // namespace skein::launcher
