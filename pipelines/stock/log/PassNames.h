// A log has the labels of passes. This knows their command-line names.

#ifndef PASSBLAME_PIPELINES_STOCK_LOG_PASSNAMES_H
#define PASSBLAME_PIPELINES_STOCK_LOG_PASSNAMES_H

#include "proto/report.pb.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace passblame {

/// The code generator's passes.
struct Schedule {
  /// In order.
  std::vector<v1::ListedPass> Passes;
  /// The labels of those that LLVM can print dumps for.
  std::set<std::string> Printed;
};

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
  /// From the title of a dump, such as "CodeGen Prepare (codegenprepare) ***".
  void learnFromDump(std::string_view Title);
  void learn(const Schedule &New);
  void learn(const PassNames &Others);

  /// Only its label is set if nothing more is known.
  v1::ListedPass find(v1::Tool Stage, const std::string &Label) const;
  /// Whether LLVM can print the IR around this pass.
  bool hasIRDumps(v1::Tool Stage, const std::string &Label) const;
  /// Empty if the optimiser has no such pass, as far as is known.
  static std::string labelOf(std::string_view Name);

private:
  std::map<std::string, std::string, std::less<>> Optimizer;
  std::map<std::string, v1::ListedPass> Codegen;
  std::set<std::string> Printed;
};

} // namespace passblame

#endif
