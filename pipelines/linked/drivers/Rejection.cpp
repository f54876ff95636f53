#include "pipelines/linked/drivers/Rejection.h"

#include "pipelines/linked/Text.h"

using namespace llvm;

namespace passblame {

static constexpr unsigned MaxDetailLines = 16;

namespace {

class RejectionError : public ErrorInfo<RejectionError> {
public:
  static inline char ID;

  explicit RejectionError(v1::Reason Why) : Why(std::move(Why)) {}

  void log(raw_ostream &Out) const override { Out << describe(Why); }
  std::error_code convertToErrorCode() const override {
    return inconvertibleErrorCode();
  }

  const v1::Reason Why;
};

} // namespace

Error reject(v1::ReasonCode Code,
             ArrayRef<std::pair<const char *, StringRef>> Known,
             const v1::Reason &Cause) {
  Facts Printable;
  for (auto [Name, Value] : Known) {
    // The module's name stays whole, as a sweep has to recognise it.
    bool IsFile = StringRef(Name) == "file";
    Printable.emplace_back(Name, IsFile ? toUtf8(Value)
                                        : excerpt(Value, MaxDetailLines));
  }
  return make_error<RejectionError>(makeReason(Code, Printable, Cause));
}

v1::Reason reasonOf(Error Failed) {
  v1::Reason Why;
  handleAllErrors(
      std::move(Failed),
      [&](const RejectionError &Rejected) { Why = Rejected.Why; },
      [&](const ErrorInfoBase &Other) {
        Why =
            makeReason(v1::REASON_NOT_RUN,
                       {{"detail", excerpt(Other.message(), MaxDetailLines)}});
      });
  return Why;
}

} // namespace passblame
