#pragma once

#include <microhttpd.h>

namespace hw::http {

// The functions of libmicrohttpd. It is loaded on first use, because it brings GnuTLS, which would
// cost every other run three megabytes.
struct Library {
  decltype(&MHD_start_daemon) start_daemon;
  decltype(&MHD_stop_daemon) stop_daemon;
  decltype(&MHD_get_daemon_info) get_daemon_info;
  decltype(&MHD_get_connection_info) get_connection_info;
  decltype(&MHD_get_connection_values_n) get_connection_values_n;
  decltype(&MHD_create_response_from_buffer) create_response_from_buffer;
  decltype(&MHD_add_response_header) add_response_header;
  decltype(&MHD_queue_response) queue_response;
  decltype(&MHD_destroy_response) destroy_response;
  decltype(&MHD_basic_auth_get_username_password) basic_auth_get_username_password;
  decltype(&MHD_free) free;
};

// Throws if it is not installed.
const Library& mhd();

}  // namespace hw::http
