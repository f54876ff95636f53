#ifndef PASSBLAME_PIPELINES_STOCK_TWINS_H
#define PASSBLAME_PIPELINES_STOCK_TWINS_H

#include "pipelines/blame/Runner.h"
#include "pipelines/stock/Job.h"

#include <variant>

namespace passblame {

/// The forms of a job's module. Each is made when it is first needed.
/// Thread-safe.
class Twins {
public:
  Twins(const Job &Work, const InputFacts &Input) : Work(Work), Input(Input) {}

  /// Whether there is any way to add and remove debug info.
  bool canBeMade() const;

  struct Form {
    /// For the command line.
    std::string File;
    /// If it is set, the preloaded library makes the twin inside the compiler.
    std::string ForPreload;
  };
  std::variant<Form, v1::Reason> find(v1::Twin Twin);

  /// Returns \p Twin as text, or nothing if it cannot be printed.
  std::string text(v1::Twin Twin);

  /// One twin is the input itself, and the other has been printed and read
  /// again. From now on both have. Returns whether that is a change.
  bool printBoth();

  /// For the report.
  std::vector<std::string> Notes;

private:
  bool isInput(v1::Twin Twin) const;
  bool usesPreload() const {
    return Work.Tools.find("opt").empty() || !isFile();
  }
  bool isFile() const;
  /// These return the path of a file that they have made.
  absl::StatusOr<std::string> make(v1::Twin Twin);
  absl::StatusOr<std::string> debugify();
  absl::StatusOr<std::string> print(const std::string &From,
                                    const std::string &Name, Words Options);
  Words layoutOptions() const;

  const Job &Work;
  const InputFacts &Input;
  std::recursive_mutex Mutex;
  std::map<v1::Twin, absl::StatusOr<std::string>> Made;
  bool PrintsBoth = false;
};

} // namespace passblame

#endif
