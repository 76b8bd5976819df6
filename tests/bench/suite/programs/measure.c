/* measure REPORT PROGRAM ARGUMENT...: runs a program, writes what it cost to REPORT as JSON, and
 * exits as it did. A child's peak memory starts from its parent's, so the parent must be small. */

#define _DEFAULT_SOURCE

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { kTimeoutSeconds = 300, kFailed = 125, kSignalled = 128 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static int fail(const char* what) {
  perror(what);
  return kFailed;
}

int main(int argc, char** argv) {
  if (argc < 3) {
    fputs("usage: measure REPORT PROGRAM ARGUMENT...\n", stderr);
    return kFailed;
  }
  const double start = now();
  const pid_t child = fork();
  if (child == 0) {
    alarm(kTimeoutSeconds);
    execvp(argv[2], argv + 2);
    _exit(fail(argv[2]));
  }
  int status = 0;
  struct rusage usage;
  if (child < 0 || wait4(child, &status, 0, &usage) < 0) return fail(argv[2]);
  const double wall = now() - start;

  FILE* report = fopen(argv[1], "w");
  if (report == NULL) return fail(argv[1]);
  fprintf(report, "{\"cpu\": %.6f, \"wall\": %.6f, \"peak\": %ld}\n",
          seconds(usage.ru_utime) + seconds(usage.ru_stime), wall, usage.ru_maxrss * 1024);
  if (fclose(report) != 0) return fail(argv[1]);
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status);
}
