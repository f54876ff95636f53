#ifndef PASSBLAME_CLIENT_SEARCHES_BISECT_TESTRUNNER_H
#define PASSBLAME_CLIENT_SEARCHES_BISECT_TESTRUNNER_H

#include "client/connection/Connection.h"
#include "client/render/Style.h"
#include "client/searches/bisect/Search.h"

#include <map>

namespace passblame {

/// \p Request with `-opt-bisect-limit`, which counts through both its stages.
v1::Request limitedTo(v1::Request Request, unsigned Limit);

/// Compiles requests, and runs the user's test on their output.
class Trials {
public:
  Trials(Connection &To, std::string Test) : To(To), Test(std::move(Test)) {}

  /// With \p MayRecall, output that was tested before is not tested again.
  absl::StatusOr<Outcome> test(const v1::Request &Request, unsigned Limit,
                               bool MayRecall = false);
  /// Tests both sides again and again, and fails if the test is flaky.
  absl::Status confirm(const v1::Request &Good, unsigned GoodLimit,
                       const v1::Request &Bad, unsigned BadLimit);
  absl::StatusOr<v1::Report> ask(v1::Request Request, const v1::Inquiry &Asked);
  absl::StatusOr<v1::Report> listChanges(const v1::Request &Request);

  const std::string &command() const { return Test; }
  /// What the last test printed, or why it could not run.
  const std::string &lastWords() const { return Printed; }
  /// How often a test that may be recalled had to run.
  unsigned searchSteps() const { return Steps; }

private:
  Connection &To;
  const std::string Test;
  StatusLine Progress;
  /// By the hash of the output.
  std::map<std::string, Outcome> Outcomes;
  std::string Printed;
  unsigned Steps = 0;
};

absl::Status flakyAt(unsigned Limit);

} // namespace passblame

#endif
