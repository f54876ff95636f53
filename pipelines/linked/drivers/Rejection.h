#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_REJECTION_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_REJECTION_H

#include "pipelines/linked/Text.h"
#include "proto/report.pb.h"

#include "llvm/Support/Error.h"

namespace passblame {

/// An error that settles the verdict. Any other error is inconclusive.
class Rejection : public llvm::ErrorInfo<Rejection, llvm::StringError> {
public:
  static inline char ID;

  Rejection(v1::Verdict Verdict, const llvm::Twine &Message)
      : ErrorInfo(Message, llvm::inconvertibleErrorCode()), Verdict(Verdict) {}

  const v1::Verdict Verdict;
};

inline llvm::Error usageError(const llvm::Twine &Message) {
  return llvm::make_error<Rejection>(v1::VERDICT_USAGE_ERROR, Message);
}

inline llvm::Error invalidInput(const llvm::Twine &Message) {
  return llvm::make_error<Rejection>(v1::VERDICT_INVALID_INPUT, Message);
}

inline llvm::Error inconclusive(const llvm::Twine &Message) {
  return llvm::make_error<Rejection>(v1::VERDICT_INCONCLUSIVE, Message);
}

/// Fills in the verdict and the error of a Report or a RunResult.
template <typename Message>
void recordRejection(llvm::Error Failed, Message &Result) {
  Result.set_verdict(v1::VERDICT_INCONCLUSIVE);
  handleAllErrors(std::move(Failed), [&](const llvm::ErrorInfoBase &Cause) {
    if (Cause.isA<Rejection>())
      Result.set_verdict(static_cast<const Rejection &>(Cause).Verdict);
    Result.set_error(excerpt(Cause.message(), 16));
  });
}

} // namespace passblame

#endif
