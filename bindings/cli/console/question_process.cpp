#include "bindings/cli/console/question_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iomanip>
#include <sstream>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/console/questions.hpp"
#include "bindings/cli/investigate/selection.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "runtime/base/time.hpp"

namespace hw::cli {
namespace {

constexpr std::size_t kMostAnswerBytes = std::size_t{32} << 20;

// The process reads its task on standard input, and writes its answer to standard output.
constexpr int kReportDescriptor = 3;
constexpr int kExitDescriptor = 4;

// The whole content of the report file, which the process writes again as it goes.
struct Report {
  double progress = 0;
  std::uint64_t http_status = 0;  // once the answer is whole
};

struct Task {
  QuestionLimits limits;
  std::string directory;
  std::string question;
  http::Fields parameters;
};

// Words, each quoted so that it may have any bytes.
std::string text_of(const Task& task) {
  std::ostringstream out;
  out << task.limits.memory << ' ' << task.limits.time.count() << std::quoted(task.directory)
      << std::quoted(task.question);
  for (const auto& [name, value] : task.parameters) out << std::quoted(name) << std::quoted(value);
  return out.str();
}

Task task_in(const std::string& text) {
  std::istringstream in(text);
  Task task;
  std::int64_t seconds = 0;
  in >> task.limits.memory >> seconds >> std::quoted(task.directory) >> std::quoted(task.question);
  task.limits.time = std::chrono::seconds(seconds);
  for (std::string name, value; in >> std::quoted(name) >> std::quoted(value);)
    task.parameters[name] = value;
  return task;
}

void write_report(const Report& report) {
  if (pwrite(kReportDescriptor, &report, sizeof report, 0) < 0) fail_to("report to", "the console");
}

Report read_report(const File& file) {
  Report report;
  file.read_at(0, sizeof report).copy(reinterpret_cast<char*>(&report), sizeof report);
  return report;
}

[[noreturn]] void refuse_for_memory(const QuestionLimits& limits) {
  throw ApiError(422, fmt::format("this needs more than the {} MiB that a question may have. Ask "
                                  "about less, or start the console with a larger --memory-limit",
                                  limits.memory >> 20));
}

std::string answer_of(const Task& task) {
  const Question* const question = find_question(task.question);
  if (question == nullptr) fail("{} is for the console's own use", kQuestionCommand);
  const Parameters parameters(task.parameters);
  headwater::Journal journal = open_journal(task.directory, parameters.text("run"));
  journal.set_progress([reported = 0.0](double share) mutable {
    if (share >= reported + 0.002) write_report({reported = share});
    return true;
  });
  std::string json = question->answer(journal, parameters);
  if (json.size() <= kMostAnswerBytes) return json;
  throw ApiError(422, fmt::format("the answer has {} MiB, and the console gives at most {}. The "
                                  "commands `why` and `export` have no such limit",
                                  json.size() >> 20, kMostAnswerBytes >> 20));
}

pid_t spawn(const std::array<int, 5>& descriptors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // By way of numbers that are not in use, so that no move overwrites the source of another.
  const int spare = 1 + std::max(kExitDescriptor, std::ranges::max(descriptors));
  for (int to = 0; to <= kExitDescriptor; ++to)
    posix_spawn_file_actions_adddup2(&actions, descriptors[to], spare + to);
  for (int to = 0; to <= kExitDescriptor; ++to)
    posix_spawn_file_actions_adddup2(&actions, spare + to, to);
  posix_spawn_file_actions_addclosefrom_np(&actions, kExitDescriptor + 1);
  std::string program = "headwater";
  std::string command = kQuestionCommand;
  char* const arguments[] = {program.data(), command.data(), nullptr};
  pid_t id = 0;
  errno = posix_spawn(&id, "/proc/self/exe", &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (errno != 0) fail_to("start", "a process for the question");
  return id;
}

File memory_file(const char* name) { return File::adopt(memfd_create(name, MFD_CLOEXEC), name); }

}  // namespace

int answer_question() {
  const File input = File::to_read("-");
  const Task task = task_in(input.read_at(0, input.size().value_or(0)));
  const rlimit memory{task.limits.memory, task.limits.memory};
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_DATA, &memory);
  setrlimit(RLIMIT_CORE, &no_core);
  alarm(static_cast<unsigned>(task.limits.time.count()));
  // If the console is killed, the pipe loses its reader, and SIGIO ends this process.
  fcntl(kExitDescriptor, F_SETOWN, getpid());
  fcntl(kExitDescriptor, F_SETFL, O_ASYNC);
  // It gives way to a query that runs on the same machine.
  setpriority(PRIO_PROCESS, 0, 10);
  const Silence silence;
  const http::Response response = with_errors_as_json([&] {
    try {
      return json_response(answer_of(task));
    } catch (const std::bad_alloc&) {
      refuse_for_memory(task.limits);
    } catch (const headwater::Error& error) {
      if (error.code() == HEADWATER_OUT_OF_MEMORY) refuse_for_memory(task.limits);
      throw;
    }
  });
  File::standard_output().write(response.body);
  write_report({1, response.status});
  return 0;
}

QuestionProcess::QuestionProcess(const std::string& directory, std::string_view question,
                                 http::Fields parameters, const QuestionLimits& limits)
    : limits_(limits), answer_(memory_file("an answer")), report_(memory_file("a report")) {
  const File task = memory_file("a question");
  task.write(text_of({limits, directory, std::string(question), std::move(parameters)}));
  int ends[2] = {-1, -1};
  if (pipe2(ends, O_CLOEXEC) != 0) fail_to("make", "a pipe");
  exit_pipe_.emplace(File::adopt(ends[0], "a pipe"));
  const File other_end = File::adopt(ends[1], "a pipe");
  id_ = spawn({task.descriptor(), answer_.descriptor(), STDERR_FILENO, report_.descriptor(),
               other_end.descriptor()});
}

std::optional<http::Response> QuestionProcess::wait(std::chrono::milliseconds timeout) {
  pollfd exited{exit_pipe_->descriptor(), POLLIN, 0};
  if (poll(&exited, 1, static_cast<int>(timeout.count())) <= 0) return std::nullopt;
  const int status = end();
  if (const auto http_status = static_cast<unsigned>(read_report(report_).http_status))
    return json_response(answer_.read_at(0, answer_.size().value_or(0)), http_status);
  return with_errors_as_json([&]() -> http::Response {
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGKILL) throw ApiError(410, "the question was cancelled");
    if (signal != SIGALRM) fail("the question's process failed; the console's log may say why");
    throw ApiError(422, fmt::format("this takes more than the {} that a question may have. Ask "
                                    "about less, or start the console with a larger --time-limit",
                                    format_duration(limits_.time.count() * kSecond)));
  });
}

double QuestionProcess::progress() const { return read_report(report_).progress; }

int QuestionProcess::end() {
  const std::scoped_lock lock(mutex_);
  if (status_) return *status_;
  kill(id_, SIGKILL);
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  return status_.emplace(status);
}

}  // namespace hw::cli
