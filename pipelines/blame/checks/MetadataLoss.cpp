// Finds the passes that lose tags such as !tbaa.

#include "pipelines/blame/checks/Checks.h"
#include "support/text/EnumNames.h"

namespace passblame {

Rejection checkMetadataLoss(Investigation &Inv) {
  const std::string &File = Inv.Request.module().name();
  const auto &Kinds = Inv.Request.metadata();
  if (Inv.Input.IsMachineIR)
    return makeReason(
        v1::REASON_CHECK_NEEDS_IR,
        {{"check", spell(v1::CHECK_METADATA_LOSS)}, {"file", File}});
  if (Inv.Input.IsTbaaDiscarded && std::ranges::count(Kinds, "tbaa"))
    return makeReason(v1::REASON_TBAA_DISCARDED, {{"file", File}});

  for (const std::string &Kind : Kinds)
    if (!Inv.Input.MetadataKinds.contains(Kind))
      Inv.Report.add_notes("the module starts without any !" + Kind);
  findWithListener(Inv, v1::CHECK_METADATA_LOSS, v1::TWIN_AS_GIVEN);
  return std::nullopt;
}

} // namespace passblame
