#ifndef PASSBLAME_SERVER_WEB_FILTERS_H
#define PASSBLAME_SERVER_WEB_FILTERS_H

#include "proto/job.pb.h"
#include "server/web/Value.h"
#include "storage/SweepQueries.h"

#include <map>

namespace passblame::web {

/// The query of a URL.
using Parameters = std::map<std::string, std::string>;

/// Returns an empty string for a parameter that is not there.
std::string parameter(const Parameters &Params, const std::string &Name);

/// The filters of one list, as its URL has them.
class Filters {
public:
  enum Kind { None, OfFindings, OfSweeps, OfUnchecked };
  Filters(const Parameters &Params, Kind Of);

  /// Refuses a name that is no filter of this list, which would otherwise look
  /// as if it had been applied, and a value that is none of the choices.
  absl::Status check() const;
  absl::StatusOr<v1::Filter> forFindings() const;
  UncheckedFilter forUnchecked() const;

  /// Returns those that are set, as the query of a URL.
  std::string query() const;
  /// Returns the fields of the form, without the one called \p Fixed.
  Value formView(const std::string &Fixed) const;

private:
  struct Field {
    std::string Name;
    const char *Label;
    /// A field without one appears only if it is set.
    const char *Example = nullptr;
    std::vector<std::string> Choices;
  };
  static std::vector<Field> fieldsOf(Kind Of);
  std::string get(const std::string &Name) const {
    return parameter(Params, Name);
  }

  const Parameters &Params;
  const std::vector<Field> Fields;
};

} // namespace passblame::web

#endif
