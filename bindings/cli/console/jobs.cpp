#include "bindings/cli/console/jobs.hpp"

#include <algorithm>

#include "bindings/cli/console/api.hpp"
#include "bindings/cli/console/random_id.hpp"

namespace hw::cli {
namespace {

constexpr std::ptrdiff_t kMostJobs = 3;  // of the brief, and as many of the others
constexpr std::chrono::milliseconds kLongestWait{500};
constexpr std::chrono::seconds kAbandonedAfter{10};

}  // namespace

http::Response Jobs::start(const Question& question, http::Fields parameters) {
  const std::string id = random_id();
  {
    const std::scoped_lock lock(mutex_);
    const auto is_alike = [&](const auto& job) { return job.second.is_brief == question.is_brief; };
    if (std::ranges::count_if(jobs_, is_alike) == kMostJobs)
      throw ApiError(503,
                     fmt::format("{} such questions are being answered; try again", kMostJobs));
    auto process = std::make_shared<QuestionProcess>(directory_, question.name,
                                                     std::move(parameters), limits_);
    jobs_[id] = {std::move(process), question.is_brief, Clock::now()};
  }
  return wait(id);
}

http::Response Jobs::wait(const std::string& id) {
  const std::shared_ptr<QuestionProcess> process = find(id);
  std::optional<http::Response> answer = process->wait(kLongestWait);
  if (!answer) {
    return json_response(
        fmt::format(R"({{"job":"{}","progress":{:.3f}}})", id, process->progress()), 202);
  }
  forget(id);
  return std::move(*answer);
}

void Jobs::cancel(const std::string& id) {
  find(id)->end();
  forget(id);
}

void Jobs::end_abandoned() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(
      jobs_, [](const auto& job) { return Clock::now() - job.second.asked_at > kAbandonedAfter; });
}

std::shared_ptr<QuestionProcess> Jobs::find(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) {
    throw ApiError(404, fmt::format("there is no such job: it was answered or cancelled, or nobody "
                                    "asked after it for {} seconds",
                                    kAbandonedAfter.count()));
  }
  found->second.asked_at = Clock::now();
  return found->second.process;
}

void Jobs::forget(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  jobs_.erase(id);
}

}  // namespace hw::cli
