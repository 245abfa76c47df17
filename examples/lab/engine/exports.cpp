// The module's C interface. The page writes a JSON request into lab_request(), calls lab_answer(),
// and reads the reply's lists from lab_lists().
#include <cstddef>
#include <map>
#include <string>

#include "lab/engine/requests.hpp"

namespace lab {
namespace {

std::string request_text;
std::string reply_text;
Lists reply_lists;

Json describe_error(const scenario::Error& error) {
  Json json{{"error", error.message}};
  if (error.line > 0) json["place"] = {{"line", error.line}, {"column", error.column}};
  return json;
}

Reply dispatch(const Json& request) {
  static const std::map<std::string, Reply (*)(const Json&, Lists&)> handlers{
      {"catalogue", list_catalogue},  {"check", check_scenario},
      {"start", start_runs},          {"advance", advance_runs},
      {"modes", find_modes},          {"field", sample_field},
      {"stability", judge_stability}, {"region", sample_region},
      {"flips", time_flips},          {"shot", film_shot},
      {"bestAngle", find_best_angle}};
  if (!request.is_object()) return scenario::Error{"the text is not valid Unicode"};
  return handlers.at(request.at("ask").get<std::string>())(request, reply_lists);
}

}  // namespace
}  // namespace lab

extern "C" {

char* lab_request(std::size_t bytes) {
  lab::request_text.resize(bytes);
  return lab::request_text.data();
}

// Ends with a zero byte, and lasts until the next call.
const char* lab_answer() {
  using lab::Json;
  lab::reply_lists.clear();
  lab::Reply reply =
      lab::dispatch(Json::parse(lab::request_text, nullptr, /*allow_exceptions=*/false));
  const Json json = reply ? std::move(*reply) : lab::describe_error(reply.error());
  lab::reply_text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  return lab::reply_text.c_str();
}

const double* lab_lists() { return lab::reply_lists.data(); }
}
