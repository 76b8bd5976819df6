#include <algorithm>

#include "capi/src/feed/claim.hpp"
#include "capi/src/feed/handle.hpp"
#include "capi/src/guard.hpp"
#include "capi/src/options.hpp"
#include "capi/src/stat.hpp"
#include "forward/net/net.hpp"

using namespace hw::capi;

namespace {

void clear(headwater_text* text) {
  if (text != nullptr) *text = to_c("");
}

headwater_error* add_socket(decltype(hw::serve) make, headwater_feed* feed, headwater_text endpoint,
                            const headwater_options* options, headwater_text* bound) {
  return guard([&] {
    clear(bound);
    hw::Feed& inner = *required(feed, "feed").feed;
    const std::string address(text_of(endpoint, "endpoint"));
    const hw::RunId run = inner.run();
    inner.add_outlet([&](const std::function<void()>& changed) {
      hw::BoundOutlet made = make(address, settings_of(options), run, changed);
      feed->lend(std::move(made.endpoint), bound);
      return std::move(made.outlet);
    });
  });
}

}  // namespace

void headwater_feed::lend(std::string text, headwater_text* lent) {
  if (lent == nullptr) return;
  const std::lock_guard lock(mutex_);
  const auto kept = std::ranges::find(texts_, text);
  *lent = to_c(kept != texts_.end() ? *kept : texts_.emplace_back(std::move(text)));
}

std::shared_ptr<hw::ResumableListener> hw::capi::claim_feed(headwater_feed& feed) {
  return feed.feed->claim();
}

headwater_error* headwater_feed_new(const headwater_options* options, headwater_feed** feed) {
  return guard([&] {
    auto& made = out(feed, "feed");
    settings_of(options).allow_only({});
    made = new headwater_feed;
  });
}

void headwater_feed_free(headwater_feed* feed) { delete feed; }

headwater_error* headwater_feed_serve(headwater_feed* feed, headwater_text endpoint,
                                      const headwater_options* options, headwater_text* bound) {
  return add_socket(hw::serve, feed, endpoint, options, bound);
}

headwater_error* headwater_feed_publish(headwater_feed* feed, headwater_text endpoint,
                                        const headwater_options* options, headwater_text* bound) {
  return add_socket(hw::publish, feed, endpoint, options, bound);
}

headwater_error* headwater_feed_journal(headwater_feed* feed, headwater_text directory,
                                        const headwater_options* options, headwater_text* notice) {
  return guard([&] {
    clear(notice);
    hw::Feed& inner = *required(feed, "feed").feed;
    const std::string path(bytes_of(directory, "directory"));
    feed->lend(inner.open_journal(path, hw::JournalSettings::from(settings_of(options))), notice);
  });
}

headwater_error* headwater_feed_replay(headwater_feed* feed, headwater_text directory,
                                       const headwater_options* options) {
  return guard([&] {
    hw::Feed& inner = *required(feed, "feed").feed;
    settings_of(options).allow_only({});
    inner.replay(hw::absolute_path(std::string(bytes_of(directory, "directory"))));
  });
}

headwater_error* headwater_feed_run(headwater_feed* feed, headwater_text* run) {
  return guard([&] {
    headwater_text& answer = out(run, "run");
    const hw::Feed& inner = *required(feed, "feed").feed;
    feed->lend(inner.run().hex(), &answer);
  });
}

headwater_error* headwater_feed_wait_for_subscribers(headwater_feed* feed, size_t count,
                                                     int64_t timeout, uint8_t* reached) {
  return guard([&] {
    auto& answer = out(reached, "reached");
    answer = required(feed, "feed").feed->wait_for_subscribers(count, hw::deadline_after(timeout));
  });
}

headwater_error* headwater_feed_drain(headwater_feed* feed, int64_t timeout, uint8_t* reached) {
  return guard([&] {
    auto& answer = out(reached, "reached");
    answer = required(feed, "feed").feed->drain(hw::deadline_after(timeout));
  });
}

headwater_error* headwater_feed_stat(headwater_feed* feed, headwater_text stream,
                                     headwater_stat stat, int64_t* value) {
  return guard([&] {
    auto& answer = out(value, "value");
    answer = figure_in(required(feed, "feed").feed->figures(), "the feed", stream, stat);
  });
}

void headwater_feed_cancel(headwater_feed* feed) {
  if (feed != nullptr) feed->feed->cancel();
}

headwater_error* headwater_keygen(char* public_key, char* secret_key) {
  return guard([&] {
    hw::make_keys(&required(public_key, "public_key"), &required(secret_key, "secret_key"));
  });
}
