// Starting and ending the world model, and what a program can ask about its surroundings.

#include <cstdlib>
#include <ctime>

#include "base/clock.h"
#include "bindings/guard.h"
#include "boot/host.h"
#include "runtime/hardware.h"
#include "runtime/world.h"

using namespace skein;
using namespace skein::bindings;

namespace {

using runtime::World;

/// Programs look in this for the names of MPIs, so it tells the ABI by its library.
constexpr const char* library_version =
    abi::pick("Skein " SKEIN_VERSION " (libmpi_abi.so.1)", "Skein " SKEIN_VERSION " (libmpi.so.12)",
              "Skein " SKEIN_VERSION " (libmpi.so.40)");

void store_string(std::string_view value, char* to, int* length, std::size_t room) {
  int& result = out(length, "resultlen");
  result = copy_string(value, &out(to, "the string"), room);
}

}  // namespace

int PMPI_Init(int* /*argc*/, char*** /*argv*/) {
  return at_any_time([] { World::init(runtime::ThreadLevel::single); });
}
SKEIN_EXPORT(MPI_Init);

int PMPI_Init_thread(int* /*argc*/, char*** /*argv*/, int required, int* provided) {
  return at_any_time([&] {
    const std::optional<runtime::ThreadLevel> level = abi::from_abi<runtime::ThreadLevel>(required);
    if (!level) {
      fail(Errc::arg, "required is {}, which is no level of thread support", required);
    }
    out(provided, "provided") = required;
    World::init(*level);
  });
}
SKEIN_EXPORT(MPI_Init_thread);

int PMPI_Finalize() {
  return at_any_time(World::finalize);
}
SKEIN_EXPORT(MPI_Finalize);

int PMPI_Initialized(int* flag) {
  return at_any_time([&] { out(flag, "flag") = World::initialized(); });
}
SKEIN_EXPORT(MPI_Initialized);

int PMPI_Finalized(int* flag) {
  return at_any_time([&] { out(flag, "flag") = World::finalized(); });
}
SKEIN_EXPORT(MPI_Finalized);

int PMPI_Query_thread(int* provided) {
  return guarded([&] { out(provided, "provided") = abi::to_abi(World::thread_level()); });
}
SKEIN_EXPORT(MPI_Query_thread);

int PMPI_Is_thread_main(int* flag) {
  return guarded([&] { out(flag, "flag") = World::on_main_thread(); });
}
SKEIN_EXPORT(MPI_Is_thread_main);

int PMPI_Abort(MPI_Comm /*comm*/, int errorcode) {
  runtime::abort(errorcode, text("MPI_Abort was called with error code {}", errorcode));
}
SKEIN_EXPORT(MPI_Abort);

int PMPI_Get_version(int* version, int* subversion) {
  return at_any_time([&] {
    out(version, "version") = 5;
    out(subversion, "subversion") = 0;
  });
}
SKEIN_EXPORT(MPI_Get_version);

int PMPI_Get_library_version(char* version, int* resultlen) {
  return at_any_time([&] { store_string(library_version, version, resultlen, abi::max_library_version); });
}
SKEIN_EXPORT(MPI_Get_library_version);

int PMPI_Get_processor_name(char* name, int* resultlen) {
  return guarded([&] { store_string(boot::host_name(), name, resultlen, abi::max_processor_name); });
}
SKEIN_EXPORT(MPI_Get_processor_name);

int PMPI_Get_hw_resource_info(MPI_Info* hw_info) {
  return guarded([&] {
    MPI_Info& handle = out(hw_info, "hw_info");
    handle = give(runtime::describe_hardware());
  });
}
SKEIN_EXPORT(MPI_Get_hw_resource_info);

double PMPI_Wtime() {
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}
SKEIN_EXPORT(MPI_Wtime);

double PMPI_Wtick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return static_cast<double>(resolution.tv_sec) + 1e-9 * static_cast<double>(resolution.tv_nsec);
}
SKEIN_EXPORT(MPI_Wtick);

int PMPI_Alloc_mem(MPI_Aint size, MPI_Info info, void* baseptr) {
  return guarded([&] {
    void*& base = out(static_cast<void**>(baseptr), "baseptr");
    if (posix_memalign(&base, alignment_in(hints_of(info)), non_negative(size, "size")) != 0) {
      fail(Errc::no_mem, "{} bytes cannot be allocated", size);
    }
  });
}
SKEIN_EXPORT(MPI_Alloc_mem);

int PMPI_Free_mem(void* base) {
  return guarded([&] { std::free(base); });
}
SKEIN_EXPORT(MPI_Free_mem);

/// The standard leaves this call to profiling tools, and has the library do nothing.
int PMPI_Pcontrol(const int /*level*/, ...) {
  return 0;
}
SKEIN_EXPORT(MPI_Pcontrol);
