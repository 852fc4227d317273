// Opening and closing files, their properties, views and pointers.

#include "bindings/files.h"

using namespace skein;
using namespace skein::bindings;

namespace {

io::Mode mode_of(int amode) {
  io::Mode mode;
  for (const auto& row : abi::rows<io::Mode::Flag>) {
    mode.flags |= (amode & row.here()) != 0 ? row.core : 0;
    amode &= ~row.here();
  }
  mode.flags |= amode != 0 ? io::Mode::unknown : 0;
  return mode;
}

int amode_of(io::Mode mode) {
  int amode = 0;
  for (const auto& row : abi::rows<io::Mode::Flag>) {
    amode |= mode.has(row.core) ? row.here() : 0;
  }
  return amode;
}

io::Whence whence_of(int whence) {
  const std::optional<io::Whence> known = abi::from_abi<io::Whence>(whence);
  if (!known) {
    fail(Errc::arg, "whence is {}, but must be MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END", whence);
  }
  return *known;
}

}  // namespace

int PMPI_File_open(MPI_Comm comm, const char* filename, int amode, MPI_Info info, MPI_File* fh) {
  return blaming_file(null_handle<io::File>(), [&] {
    out(fh, "fh") = null_handle<io::File>();
    Comm& on = intra(object_of<Comm>(comm));
    *fh = give(io::File::open(on, string_of(filename, "filename", Errc::bad_file), mode_of(amode), hints_of(info)));
  });
}
SKEIN_EXPORT(MPI_File_open);

int PMPI_File_close(MPI_File* fh) {
  Ref<io::File> file;  // The handle goes even if closing fails, but only once the file's error handler has run.
  const int code = blaming_file(fh != nullptr ? *fh : null_handle<io::File>(), [&] {
    file = &object_of<io::File>(out(fh, "fh"));
    file->close();
  });
  if (file) {
    file->close_handle();
    *fh = null_handle<io::File>();
  }
  return code;
}
SKEIN_EXPORT(MPI_File_close);

int PMPI_File_delete(const char* filename, MPI_Info info) {
  return blaming_file(null_handle<io::File>(), [&] {
    hints_of(info);
    io::File::remove(string_of(filename, "filename", Errc::bad_file));
  });
}
SKEIN_EXPORT(MPI_File_delete);

int PMPI_File_set_size(MPI_File fh, MPI_Offset size) {
  return on_file(fh, [&](io::File& file) { file.resize(size); });
}
SKEIN_EXPORT(MPI_File_set_size);

int PMPI_File_preallocate(MPI_File fh, MPI_Offset size) {
  return on_file(fh, [&](io::File& file) { file.preallocate(size); });
}
SKEIN_EXPORT(MPI_File_preallocate);

int PMPI_File_get_size(MPI_File fh, MPI_Offset* size) {
  return on_file(fh, [&](const io::File& file) { out(size, "size") = file.storage().size(); });
}
SKEIN_EXPORT(MPI_File_get_size);

int PMPI_File_get_group(MPI_File fh, MPI_Group* group) {
  return on_file(fh, [&](const io::File& file) {
    MPI_Group& handle = out(group, "group");
    handle = give(Ref<Group>(&file.group()));
  });
}
SKEIN_EXPORT(MPI_File_get_group);

int PMPI_File_get_amode(MPI_File fh, int* amode) {
  return on_file(fh, [&](const io::File& file) { out(amode, "amode") = amode_of(file.mode()); });
}
SKEIN_EXPORT(MPI_File_get_amode);

int PMPI_File_set_info(MPI_File fh, MPI_Info info) {
  return on_file(fh, [&](io::File& file) { file.set_hints(hints_of(info)); });
}
SKEIN_EXPORT(MPI_File_set_info);

int PMPI_File_get_info(MPI_File fh, MPI_Info* info_used) {
  return on_file(fh, [&](const io::File& file) {
    MPI_Info& handle = out(info_used, "info_used");
    Info::Pairs hints = file.hints().describe();
    hints.emplace_back("mpi_memory_alloc_kinds", memory_kinds);
    if (file.storage().path().size() < abi::max_info_value) {
      hints.emplace_back("filename", file.storage().path());
    }
    handle = give(make<Info>(std::move(hints)));
  });
}
SKEIN_EXPORT(MPI_File_get_info);

int PMPI_File_set_view(MPI_File fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype, const char* datarep,
                       MPI_Info info) {
  return on_file(fh, [&](io::File& file) {
    const auto make_view = [&](std::int64_t current) {
      const bool follows = disp == abi::displacement_current;
      if (follows && !file.mode().has(io::Mode::sequential)) {
        fail(Errc::arg, "disp is MPI_DISPLACEMENT_CURRENT, which is only for MPI_MODE_SEQUENTIAL");
      }
      const io::View::Given given{follows ? current : disp, &committed_type(etype), &committed_type(filetype),
                                  &io::Representation::named(string_of(datarep, "datarep"))};
      return io::View(given, stored_form(*given.filetype, *given.representation),
                      !file.mode().has(io::Mode::read_only));
    };
    file.set_view(make_view, hints_of(info));
  });
}
SKEIN_EXPORT(MPI_File_set_view);

int PMPI_File_get_view(MPI_File fh, MPI_Offset* disp, MPI_Datatype* etype, MPI_Datatype* filetype, char* datarep) {
  return on_file(fh, [&](const io::File& file) {
    const io::View::Given& given = file.view().given();
    out(disp, "disp") = given.displacement;
    copy_string(given.representation->name, &out(datarep, "datarep"), abi::max_datarep_string);
    out(etype, "etype") = out(filetype, "filetype") = null_handle<Datatype>();
    *etype = give(given.etype);
    *filetype = give(given.filetype);
  });
}
SKEIN_EXPORT(MPI_File_get_view);

int PMPI_File_seek(MPI_File fh, MPI_Offset offset, int whence) {
  return on_file(fh, [&](io::File& file) { file.seek(offset, whence_of(whence)); });
}
SKEIN_EXPORT(MPI_File_seek);

int PMPI_File_seek_shared(MPI_File fh, MPI_Offset offset, int whence) {
  return on_file(fh, [&](io::File& file) { file.seek_shared(offset, [&] { return whence_of(whence); }); });
}
SKEIN_EXPORT(MPI_File_seek_shared);

int PMPI_File_get_position(MPI_File fh, MPI_Offset* offset) {
  return on_file(fh, [&](io::File& file) {
    file.require_random_access();
    out(offset, "offset") = file.take(0);
  });
}
SKEIN_EXPORT(MPI_File_get_position);

int PMPI_File_get_position_shared(MPI_File fh, MPI_Offset* offset) {
  return on_file(fh, [&](io::File& file) {
    file.require_random_access();
    out(offset, "offset") = file.shared().take(0);
  });
}
SKEIN_EXPORT(MPI_File_get_position_shared);

int PMPI_File_get_byte_offset(MPI_File fh, MPI_Offset offset, MPI_Offset* disp) {
  return on_file(fh,
                 [&](const io::File& file) { out(disp, "disp") = file.byte_offset(non_negative(offset, "offset")); });
}
SKEIN_EXPORT(MPI_File_get_byte_offset);

int PMPI_File_set_atomicity(MPI_File fh, int flag) {
  return on_file(fh, [&](io::File& file) { file.set_atomic(flag != 0); });
}
SKEIN_EXPORT(MPI_File_set_atomicity);

int PMPI_File_get_atomicity(MPI_File fh, int* flag) {
  return on_file(fh, [&](const io::File& file) { out(flag, "flag") = file.atomic() ? 1 : 0; });
}
SKEIN_EXPORT(MPI_File_get_atomicity);

int PMPI_File_sync(MPI_File fh) {
  return on_file(fh, [&](io::File& file) { file.sync(); });
}
SKEIN_EXPORT(MPI_File_sync);
