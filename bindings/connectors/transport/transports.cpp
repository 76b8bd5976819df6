// The table of transports.

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/transport/transport.hpp"

namespace hw::connectors {

const Transport &file_transport(), &bus_transport();

const Transport& transport_for(std::string_view location) {
  // The first that handles a location gets it.
  for (const Transport* transport : {&file_transport(), &bus_transport()}) {
    if (transport->handles(location)) return *transport;
  }
  refuse("no transport reads {}", location);
}

}  // namespace hw::connectors
