#pragma once

#include "bindings/guard.h"
#include "io/file.h"

namespace skein::bindings {

/// Runs `body` with errors going to the handler of the file behind `handle`, or else to that of `MPI_FILE_NULL`.
template <class Body>
int blaming_file(MPI_File handle, Body body, Call call = __builtin_FUNCTION()) {
  return at_any_time(
      [&] {
        require_usable();
        body();
      },
      Blame::on<io::File>(abi::slot_of<io::File>(handle)), call);
}

template <class Body>
int on_file(MPI_File handle, Body body, Call call = __builtin_FUNCTION()) {
  return on_object<io::File>(handle, body, call);
}

/// `type` as it lies in a file. Displacements that were given in extents scale with those, and ones in bytes do not.
Ref<const Datatype> stored_form(const Datatype& type, const io::Representation& representation);

}  // namespace skein::bindings
