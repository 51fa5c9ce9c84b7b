#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "app/cli/command_line.hpp"

namespace {

int fail(const char* cause) {
  std::fprintf(stderr, "starling: %s\n", cause);
  return EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit then fails the write, which is reported.
  try {
    const int status = starling::app::run_command_line(argc, argv);
    return std::fflush(stdout) == 0 ? status : fail("cannot write to standard output");
  } catch (const std::bad_alloc&) {
    return fail("out of memory: use fewer particles");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}
