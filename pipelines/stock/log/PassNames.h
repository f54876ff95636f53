// A log has the labels of passes. This knows their command-line names.

#ifndef PASSBLAME_PIPELINES_STOCK_LOG_PASSNAMES_H
#define PASSBLAME_PIPELINES_STOCK_LOG_PASSNAMES_H

#include "proto/report.pb.h"

#include <map>
#include <string>
#include <vector>

namespace passblame {

/// The code generator's passes, in order.
using Schedule = std::vector<v1::ListedPass>;

/// Reads what -debug-pass=Structure prints: the line of \p Arguments, and the
/// lines of \p Structure. The run needs -print-before-all too, as the printers
/// that it adds to both lists are what lines them up.
Schedule readSchedule(std::string_view Arguments,
                      const std::vector<std::string> &Structure);

/// Whether \p Label is that of a pass manager, a verifier or a writer of dumps
/// or output. Those depend on how the run is watched, so they do not count.
bool isScaffolding(std::string_view Label);

class PassNames {
public:
  void learnOptimizerPass(std::string_view Label, std::string_view Name);
  void learn(const Schedule &Passes);
  void learn(const PassNames &Others);

  /// Only its label is set if nothing more is known.
  v1::ListedPass find(v1::Tool Stage, const std::string &Label) const;
  /// Empty if the optimiser has no such pass, as far as is known.
  static std::string labelOf(std::string_view Name);

private:
  std::map<std::string, std::string, std::less<>> Optimizer;
  std::map<std::string, v1::ListedPass> Codegen;
};

} // namespace passblame

#endif
