// Random views and accesses, in every form, against an array of bytes. All ranks draw the same numbers.

#include <algorithm>
#include <functional>
#include <random>

#include "api/files.h"
#include "support/noise.h"

namespace files {
namespace {

enum class Pointer { offset, own, shared, ordered };

struct Data {
  MPI_File file;
  MPI_Offset offset;
  void* address;
  int count;
  MPI_Datatype type;
};

struct Form {
  const char* name;
  Pointer pointer;
  bool writes;
  std::function<int(const Data&, MPI_Status*)> call;
};

/// Passes the offset to the calls that take one.
int invoke(auto call, const Data& data, auto... last) {
  if constexpr (std::is_invocable_v<decltype(call), MPI_File, void*, int, MPI_Datatype, decltype(last)...>) {
    return call(data.file, data.address, data.count, data.type, last...);
  } else {
    return call(data.file, data.offset, data.address, data.count, data.type, last...);
  }
}

auto blocking(auto call) {
  return [=](const Data& data, MPI_Status* status) { return invoke(call, data, status); };
}

auto nonblocking(auto call) {
  return [=](const Data& data, MPI_Status* status) {
    MPI_Request request = MPI_REQUEST_NULL;
    succeeds(invoke(call, data, &request));
    return MPI_Wait(&request, status);
  };
}

auto split(auto begin, auto end) {
  return [=](const Data& data, MPI_Status* status) {
    succeeds(invoke(begin, data));
    return end(data.file, data.address, status);
  };
}

#define FORM(how, name, pointer, writes, ...)                                        \
  Form {                                                                             \
#name, Pointer::pointer, writes, how(MPI_File_##name __VA_OPT__(, ) __VA_ARGS__) \
  }
#define FORMS(verb, writes, c)                                                                                    \
  FORM(blocking, verb##_at##c, offset, writes), FORM(blocking, verb##_at_all##c, offset, writes),                 \
      FORM(blocking, verb##c, own, writes), FORM(blocking, verb##_all##c, own, writes),                           \
      FORM(blocking, verb##_shared##c, shared, writes), FORM(blocking, verb##_ordered##c, ordered, writes),       \
      FORM(nonblocking, i##verb##_at##c, offset, writes), FORM(nonblocking, i##verb##_at_all##c, offset, writes), \
      FORM(nonblocking, i##verb##c, own, writes), FORM(nonblocking, i##verb##_all##c, own, writes),               \
      FORM(nonblocking, i##verb##_shared##c, shared, writes),                                                     \
      FORM(split, verb##_at_all_begin##c, offset, writes, MPI_File_##verb##_at_all_end),                          \
      FORM(split, verb##_all_begin##c, own, writes, MPI_File_##verb##_all_end),                                   \
      FORM(split, verb##_ordered_begin##c, ordered, writes, MPI_File_##verb##_ordered_end)

std::vector<Form> all_forms() {
  std::vector<Form> forms = {FORMS(write, true, ), FORMS(read, false, )};
#if MPI_VERSION >= 4
  forms.insert(forms.end(), {FORMS(write, true, _c), FORMS(read, false, _c)});
#endif
  return forms;
}
#undef FORMS
#undef FORM

/// One file, with one view for each rank. The ranks have the same view, or views that do not overlap.
class Trial {
 public:
  Trial(int seed, bool same_view) : random_(seed), file_(path_, fresh, draw_hints()) {
    etype_ = std::array{MPI_BYTE, MPI_INT, MPI_DOUBLE}[below(3)];
    unit_ = ask(MPI_Type_size, etype_);
    external_ = below(4) == 0;
    displacement_ = below(50);
    deal_out(same_view ? 1 : world_size());
    places_.resize(world_size(), Ints(places_[0]));
    const Ints& own = places_[world_rank()];
    const Type pieces(MPI_Type_create_indexed_block, own.size(), 1, own.data(), etype_);
    const Type tile(MPI_Type_create_resized, pieces, 0, period_ * unit_);
    file_.view(displacement_, etype_, Type(MPI_Type_contiguous, 1 + below(3), tile),
               external_ ? "external32" : "native");
    model_ = support::noise(below(4000), seed);
    path_.fill(model_);
  }

  void access(const Form& form) {
    const bool in_order = form.pointer == Pointer::shared || form.pointer == Pointer::ordered;
    const int most = std::array{3, 40, 400}[below(3)];
    int next = below(30);
    if (in_order) {
      succeeds(MPI_File_seek_shared(file_, next, MPI_SEEK_SET));
    }
    std::vector<Job> jobs;
    for (int rank = 0; rank < world_size(); ++rank) {
      const int count = places_[rank].empty() || below(6) == 0 ? 0 : below(most);
      jobs.push_back({rank, in_order ? next : below(30), count, 1 + below(2)});
      jobs.back().memory = support::noise(count * unit_ * jobs.back().spacing, below(60000));
      next += count;
    }
    Job own = jobs[world_rank()];
    for (Job& job : jobs) {
      play(job, form.writes);
    }
    for (int turn = 0; turn < (form.pointer == Pointer::shared ? world_size() : 1); ++turn) {
      if (form.pointer != Pointer::shared || turn == world_rank()) {
        EXPECT_EQ(perform(form, own), jobs[world_rank()].moved);
      }
      MPI_Barrier(MPI_COMM_WORLD);
    }
    EXPECT_TRUE(own.memory == jobs[world_rank()].memory);
    if (in_order) {
      EXPECT_EQ(ask<MPI_Offset>(MPI_File_get_position_shared, file_), next);
    }
    EXPECT_TRUE(!form.writes || path_.contents() == model_);
  }

 private:
  struct Job {
    int rank;
    int offset;
    int count;
    int spacing;  // In memory.
    std::string memory;
    int moved = 0;
  };

  int below(int limit) { return static_cast<int>(random_() % limit); }

  Pairs draw_hints() {
    const char* buffering = std::array{"enable", "enable", "disable", "automatic"}[below(4)];
    return {{"romio_cb_read", buffering},
            {"romio_cb_write", buffering},
            {"cb_buffer_size", std::array{"61", "1000", "1000000"}[below(3)]},
            {"striping_unit", std::array{"0", "0", "128"}[below(3)]},
            {"cb_nodes", std::to_string(below(world_size() + 2))}};
  }

  /// Gives the etypes of a tile to the owners or to nobody, in turn or at random.
  void deal_out(int owners) {
    places_.resize(owners);
    const bool regular = below(2) == 0;
    const int takers = owners + below(2);
    const int longest = std::array{1, 2, 7, 30}[below(4)];
    const int runs = regular ? takers * (1 + below(3)) : 1 + below(8 * takers);
    for (int run = 0; run < runs; ++run) {
      const int owner = regular ? run % takers : below(takers);
      for (int left = regular ? longest : 1 + below(longest); left > 0; --left, ++period_) {
        if (owner < owners) {
          places_[owner].push_back(period_);
        }
      }
    }
  }

  /// Does the job on the model.
  void play(Job& job, bool writes) {
    const Ints& places = places_[job.rank];
    for (int i = 0; i < job.count; ++i) {
      const std::size_t etype = job.offset + i;
      const std::size_t at = displacement_ + (etype / places.size() * period_ + places[etype % places.size()]) * unit_;
      model_.resize(std::max(model_.size(), writes ? at + unit_ : 0));
      const bool convertible = !external_ || at + unit_ <= model_.size();
      for (int byte = 0; convertible && byte < unit_ && at + byte < model_.size(); ++byte, ++job.moved) {
        char& held = job.memory[i * job.spacing * unit_ + (external_ ? unit_ - 1 - byte : byte)];
        (writes ? model_[at + byte] : held) = writes ? held : model_[at + byte];
      }
    }
  }

  int perform(const Form& form, Job& job) {
    if (form.pointer == Pointer::own) {
      succeeds(MPI_File_seek(file_, job.offset, MPI_SEEK_SET));
    }
    MPI_Status status{};
    succeeds(form.call({file_, job.offset, job.memory.data(), job.count, every(job.spacing, etype_)}, &status));
    if (form.pointer == Pointer::own) {
      EXPECT_EQ(ask<MPI_Offset>(MPI_File_get_position, file_), job.offset + job.count);
    }
    return count_in(status);
  }

  std::mt19937 random_;
  Path path_;
  File file_;
  MPI_Datatype etype_;
  int unit_;
  bool external_;
  int displacement_;
  int period_ = 0;
  std::vector<Ints> places_;
  std::string model_;
};

TEST(Files, EveryFormAgreesWithAnArrayOfBytes) {
  const char* asked = std::getenv("TEST_FILE_TRIALS");
  const std::vector<Form> forms = all_forms();
  for (int number = 0; number < (asked != nullptr ? std::atoi(asked) : 8); ++number) {
    const int seed = number + 100'000 * world_size();
    const bool same_view = number % 4 == 0;
    Trial trial(seed, same_view);
    for (const Form& form : forms) {
      if (same_view == (form.pointer == Pointer::shared || form.pointer == Pointer::ordered)) {
        SCOPED_TRACE(std::string(form.name) + " with seed " + std::to_string(seed));
        trial.access(form);
      }
    }
  }
}

}  // namespace
}  // namespace files
