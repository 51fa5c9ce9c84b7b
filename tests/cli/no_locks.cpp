// Preloaded, it makes every file system refuse locks, as NFS does with no lock service.
#include <cerrno>

extern "C" int flock(int /*descriptor*/, int /*operation*/) {
  errno = ENOLCK;
  return -1;
}
