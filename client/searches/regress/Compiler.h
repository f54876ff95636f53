#ifndef PASSBLAME_CLIENT_SEARCHES_REGRESS_COMPILER_H
#define PASSBLAME_CLIENT_SEARCHES_REGRESS_COMPILER_H

#include "client/connection/Connection.h"
#include "client/searches/regress/Steps.h"

#include <climits>

namespace passblame {

/// As Measuring.limit or Measuring.skip: all of the optimiser's passes.
inline constexpr unsigned AllPasses = INT_MAX;

/// One of the two compilations that are compared: an LLVM, and its options.
class Compiler {
public:
  /// \p Module, if there is one, takes the place of the request's.
  Compiler(Connection &Service, v1::Request Request, v1::Metric Metric,
           const std::string *Module, bool ClampsLimits)
      : Request(std::move(Request)), Service(Service), Metric(Metric),
        Module(Module), ClampsLimits(ClampsLimits) {}

  /// Makes the run as the user has asked for it, and fills in Report and Whole.
  /// Fails if LLVM refuses the request, but not if a pass fails.
  absl::Status measureWhole();
  /// The executions of that run. They are listed on the first call.
  absl::StatusOr<const Steps *> steps();

  /// Empty if the run fails, as one on another LLVM's module may.
  using Outcome = absl::StatusOr<std::optional<v1::Measurement>>;
  /// Runs on \p Input, or else on its own module.
  Outcome run(const v1::Measuring &How,
              const std::string *Input = nullptr) const;
  /// The same for the code generator alone, with further \p Options.
  Outcome runLlc(const v1::Measuring &How,
                 const std::vector<std::string> &Options,
                 const std::string &Input, bool IsMachineIR) const;
  /// Returns the passes of the code generator for \p Input.
  absl::StatusOr<v1::Report> listLlcPasses(const std::string &Input) const;
  absl::StatusOr<std::string> module() const;

  /// Asks for the metric of a run to the end.
  v1::Measuring toTheEnd() const;
  /// Asks for the module after the optimiser's passes up to \p Limit.
  v1::Measuring upTo(unsigned Limit) const;

  /// Whether it can hand its module on, and take up another's.
  bool exchangesModules() const {
    return Request.compiler().empty() || Request.compiler() == "clang";
  }
  /// Whether its optimiser can start at any pass.
  bool startsAnywhere() const;
  bool hasOptimizer() const { return Request.tool() != v1::TOOL_LLC; }
  /// Whether the metric depends on the code generator.
  bool hasCodegen() const {
    return (!hasOptimizer() || Request.codegen()) &&
           Metric != v1::METRIC_VECTORIZATION;
  }

  const v1::Request Request;
  v1::Report Report;
  v1::Measurement Whole;

private:
  absl::StatusOr<Connection::Trial> ask(v1::Request Asked,
                                        const v1::Measuring &How,
                                        const std::string *Input) const;

  Connection &Service;
  const v1::Metric Metric;
  const std::string *Module;
  const bool ClampsLimits;
  std::optional<Steps> Listed;
};

} // namespace passblame

#endif
