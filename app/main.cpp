#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "app/cli/command_line.hpp"
#include "app/cli/log.hpp"

namespace {

int fail(const char* cause) {
  starling::app::print_log("starling: {}\n", cause);
  return EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit then fails the write, which is reported.
  starling::app::Launch launch;   // After a fault it ends the whole job, and so must outlast the report.
  try {
    starling::app::join_launch({argv, argv + argc}, launch);
    const int status = starling::app::run_command_line(argc, argv, launch);
    if (!launch.ranks.is_first()) return EXIT_SUCCESS;  // or the launcher would cut the first one short
    return std::fflush(stdout) == 0 ? status : fail("cannot write to standard output");
  } catch (const std::exception& error) {
    launch.ranks.abandon_for_current_fault();
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    return fail(lacks_memory ? "out of memory: use fewer particles" : error.what());
  }
}
