#pragma once

#include <mosquitto.h>

#include <exception>
#include <functional>
#include <string>

#include "bindings/connectors/bus/clients/reconnector.hpp"

namespace hw::connectors {

inline constexpr const char* kMqttMark = "headwater-position";
inline constexpr const char* kMqttRun = "headwater-run";
inline constexpr int kAtLeastOnce = 1;

inline void free_properties(mosquitto_property* list) { mosquitto_property_free_all(&list); }
using MqttProperties = Owned<mosquitto_property, free_properties>;

// An MQTT 5 session, which the broker keeps while the connection is lost, and a thread that
// serves it.
class MqttSession {
 public:
  // Called on the session's thread, or inside `start`. What they throw ends the session.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_connect(bool /*session_was_kept*/) {}
    virtual void on_subscribe(int /*reason*/) {}
    virtual void on_message(const mosquitto_message& /*message*/, const mosquitto_property*) {}
    virtual void on_acknowledge(int /*reason*/) {}
    virtual void on_turn(bool /*connected*/) {}
    virtual void on_failure(std::exception_ptr error) = 0;
  };

  MqttSession(Link& link, Listener& listener);
  ~MqttSession();

  // Returns once it is connected and `is_ready`.
  void start(const std::function<bool()>& is_ready);
  mosquitto* get() const { return client_.get(); }
  void check(int status);

 private:
  void configure();
  void listen();
  void connect();
  void on_answer(int reason, int flags);
  void turn();
  void work();
  static void guarded(void* self, const std::function<void(MqttSession&)>& callback);

  Link& link_;
  Listener& listener_;
  Owned<mosquitto, mosquitto_destroy> client_;
  bool is_connected_ = false;
  std::string complaint_;
  std::exception_ptr thrown_;
  std::thread worker_;
};

}  // namespace hw::connectors
