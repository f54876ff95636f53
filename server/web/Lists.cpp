#include "server/web/Lists.h"

#include "server/web/Views.h"
#include "storage/Groups.h"
#include "storage/Queries.h"
#include "support/text/SweepPhrases.h"

namespace passblame::web {
namespace {

struct Rows {
  Value All;
  std::string NextToken;
};

class Lister {
public:
  Lister(Database &Db, const std::string &Owner, const Parameters &Params)
      : Db(Db), Owner(Owner), Params(Params) {
    Page.set_token(parameter(Params, "page"));
  }

  absl::StatusOr<ListView> view(List Kind) {
    switch (Kind) {
    case List::Passes:
      return finish("passes", "Failing passes", Filters::OfFindings,
                    &Lister::passes);
    case List::Groups:
      return finish("groups", Owner.empty() ? "Groups" : Owner,
                    Filters::OfFindings, &Lister::groups);
    case List::Findings:
      return ofFindings();
    case List::Sweeps:
      return finish("sweeps", "Sweeps", Filters::OfSweeps, &Lister::sweeps);
    case List::Jobs:
      return finish("jobs", "Jobs", Filters::None, &Lister::jobs);
    default:
      return ofUnchecked();
    }
  }

private:
  absl::StatusOr<ListView> ofFindings() {
    std::string Title = "Findings";
    if (!Owner.empty()) {
      ASSIGN_OR_RETURN(v1::Group Group, getGroup(Db, Owner));
      Model.set("of-group", true);
      Model.set("groups", list(std::array{groupRow(Group, "")}));
      Title = headline(Group);
    }
    return finish("findings", Title, Filters::OfFindings, &Lister::findings);
  }

  absl::StatusOr<ListView> ofUnchecked() {
    ASSIGN_OR_RETURN(v1::Sweep Sweep, getSweep(Db, Owner));
    Model.set("of-sweep", sweepRow(Sweep));
    return finish("entries", "Not checked", Filters::OfUnchecked,
                  &Lister::unchecked);
  }

  absl::StatusOr<ListView>
  finish(const std::string &Noun, const std::string &Title, Filters::Kind Of,
         absl::StatusOr<Rows> (Lister::*Find)(const Filters &)) {
    Filters Given(Params, Of);
    absl::Status Checked = Given.check();
    absl::StatusOr<Rows> Found = Checked.ok() ? (this->*Find)(Given) : Checked;
    const absl::Status &Mistake = Found.status();
    if (!Found.ok() && !absl::IsInvalidArgument(Mistake) &&
        !absl::IsNotFound(Mistake))
      return Mistake;
    Rows Shown = Found.value_or(Rows());

    const char *Fixed = Noun == "groups" ? "pass" : "group";
    std::string Next = "page=" + urlEncode(Shown.NextToken);
    Model.set(Noun, Shown.All);
    Model.set("is-" + Noun, true);
    for (const auto &[Name, Field] : Value::Fields{
             {"title", Title},
             {"noun", Noun},
             {"mistake", std::string(Mistake.message())},
             {"has-rows", Shown.All.isTrue()},
             {"has-form", Of != Filters::None},
             {"form", Given.formView(Owner.empty() ? "" : Fixed)},
             {"filters", Given.query()},
             {"is-of-one", !Owner.empty()},
             {"is-later", !Page.token().empty()},
             {"next",
              Shown.NextToken.empty() ? "" : join({Given.query(), Next}, "&")}})
      Model.set(Name, Field);
    return ListView{std::move(Model), Mistake};
  }

  absl::StatusOr<Rows> passes(const Filters &Given) {
    ASSIGN_OR_RETURN(v1::Filter Wanted, Given.forFindings());
    ASSIGN_OR_RETURN(v1::PassRanking Found, rankPasses(Db, Page, Wanted));
    return Rows{list(Found.passes(), passRow), Found.next_page_token()};
  }

  absl::StatusOr<Rows> groups(const Filters &Given) {
    ASSIGN_OR_RETURN(v1::Filter Wanted, Given.forFindings());
    if (!Owner.empty()) {
      Wanted.set_pass(Owner);
      ASSIGN_OR_RETURN(v1::PassRanking Own, rankPasses(Db, {}, Wanted));
      Model.set("of-pass", list(Own.passes(), passRow));
    }
    ASSIGN_OR_RETURN(v1::GroupList Found, listGroups(Db, Page, Wanted));
    auto Row = [&](const v1::Group &Group) {
      return groupRow(Group, Given.query());
    };
    return Rows{list(Found.groups(), Row), Found.next_page_token()};
  }

  absl::StatusOr<Rows> findings(const Filters &Given) {
    ASSIGN_OR_RETURN(v1::Filter Wanted, Given.forFindings());
    if (!Owner.empty())
      Wanted.set_group(Owner);
    ASSIGN_OR_RETURN(v1::FindingList Found, listFindings(Db, Page, Wanted));
    ASSIGN_OR_RETURN(KnownGroups Known, findKnownGroups(Db));
    auto Row = [&](const v1::Sighting &Seen) {
      return findingRow(Seen.finding(), Seen.job(), Known);
    };
    return Rows{list(Found.findings(), Row), Found.next_page_token()};
  }

  absl::StatusOr<Rows> sweeps(const Filters &) {
    std::optional<std::string> Name;
    if (std::string Given = parameter(Params, "name"); !Given.empty())
      Name = Given;
    ASSIGN_OR_RETURN(v1::SweepList Found, listSweeps(Db, Page, "", Name));
    return Rows{list(Found.sweeps(), sweepRow), Found.next_page_token()};
  }

  absl::StatusOr<Rows> jobs(const Filters &) {
    ASSIGN_OR_RETURN(v1::JobList Found, listJobs(Db, Page));
    return Rows{list(Found.jobs(), jobRow), Found.next_page_token()};
  }

  absl::StatusOr<Rows> unchecked(const Filters &Given) {
    ASSIGN_OR_RETURN(v1::EntryList Found,
                     listUnchecked(Db, Page, Owner, Given.forUnchecked()));
    return Rows{list(Found.entries(), entryRow), Found.next_page_token()};
  }

  Database &Db;
  const std::string &Owner;
  const Parameters &Params;
  v1::Page Page;
  Value Model = object({});
};

} // namespace

absl::StatusOr<ListView> listView(Database &Db, List Kind,
                                  const std::string &Owner,
                                  const Parameters &Params) {
  return Lister(Db, Owner, Params).view(Kind);
}

} // namespace passblame::web
