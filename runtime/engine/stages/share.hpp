#pragma once

#include "runtime/engine/dataflow.hpp"
#include "runtime/engine/stages/exchange.hpp"

namespace hw::engine {

// What one worker of a crew has to tell the others, and hear from them. There is a link for each
// exchange, inputs first, and a last one for news of partitions and rejections.
class Share {
 public:
  Share(Context& context, Dataflow& dataflow);

  std::size_t link_count() const { return exchanges_.size() + 1; }
  std::size_t unsent_rows() const;

  std::optional<AddressedParcel> take(std::size_t link);
  // Holds for all that is taken from the link afterwards.
  Progress promise(std::size_t link);
  void receive(std::size_t link, const Parcel& parcel);
  void reach(std::span<const Progress> links);

  // Follows each advance of the dataflow, and gives the progress of the whole crew's results.
  Progress settle(Time now);

 private:
  void require_link(std::size_t link) const;
  Parcel gather_news() const;
  void hear(const Parcel& news);
  void look_for_oldest(Time now);
  Time horizon_before(std::size_t link) const;

  Context& context_;
  Dataflow& dataflow_;
  std::span<Exchange* const> exchanges_;
  std::vector<Parcel::Partition> told_;
  bool news_has_ended_ = false;

  // No input that this worker holds, or has yet to read, is older. Only a feed needs it.
  Time oldest_;
  const bool follows_oldest_;
  bool may_have_moved_ = true;
  std::uint64_t look_at_rows_ = 0;
  Time look_at_time_ = kNoTime;
  Time unread_ = kNoTime;
};

}  // namespace hw::engine
