#include "runtime/engine/pipeline.hpp"

// The calls of a host engine on one of its workers.
namespace hw::engine {

Share& Pipeline::share() {
  if (!share_) fail(Code::out_of_order, "this pipeline is not a worker of a host engine");
  return *share_;
}

void Pipeline::disown(std::uint32_t source) {
  share();
  Source& remote = find_open(source);
  remote.partition->is_remote = true;
  remote.was_closed_by_caller = true;
}

void Pipeline::receive(std::size_t link, const Parcel& parcel) {
  Share& own = share();
  // It cannot be turned away, so only a limit that pulling would not cure counts.
  has_room();
  is_working_ = true;
  own.receive(link, parcel);
  is_working_ = false;
  gauge_.count(parcel.size, parcel.bytes_held());
}

void Pipeline::reach(std::span<const Progress> links) {
  share().reach(links);
  perform({Call::Kind::tick}, nullptr);
}

}  // namespace hw::engine
