import { expect, test } from "vitest";
import { PULLS, REPO, refusal, SLUG, setUp } from "./fixture";

const NOTE = { path: "src/a.txt", line: 1, body: "Why a?" };

test("a review is upper case in the API, lower case in deliveries, and can be dismissed", async () => {
  const { github, api, get, open, listen, heard } = await setUp();
  await open();
  await listen();
  const { id } = await github.requestChanges(SLUG, 1, { comments: [NOTE] });
  expect(heard()).toEqual(["pull_request_review.submitted", "pull_request_review_comment.created"]);
  expect(github.deliveries[0].payload.review).toMatchObject({ state: "changes_requested", body: null });
  const [comment] = await get(`${PULLS}/1/reviews/${id}/comments`);
  await api(`POST ${PULLS}/1/comments/${comment.id}/replies`, { body: "It was asked for." });
  expect(await get(`${PULLS}/1/comments`)).toMatchObject([
    NOTE,
    { in_reply_to_id: comment.id, user: { login: "owner" } },
  ]);
  expect(await get(`${PULLS}/1/reviews`)).toMatchObject([{ state: "CHANGES_REQUESTED" }, { state: "COMMENTED" }]);
  await github.dismissReview(SLUG, 1, id);
  expect(github.reviews(SLUG, 1)[0].state).toBe("DISMISSED");
  expect(heard().at(-1)).toBe("pull_request_review.dismissed");
});

test("an inline comment's hunk ends at its line", async () => {
  const { github, open } = await setUp();
  await github.pushCommit(SLUG, "topic", { "README.md": "1\ntwo\n3\n4\n5\n" });
  await open();
  const comment = await github.commentOnLine(SLUG, 1, { path: "README.md", line: 2, body: "Why a word?" });
  expect(comment.diff_hunk).toBe("@@ -1,5 +1,5 @@\n 1\n-2\n+two");
});

test("refuses self-approval, and a whole review for one line outside the diff", async () => {
  const { github, api, open } = await setUp();
  await open();
  const refused = (fields, reason) =>
    expect(api(`POST ${PULLS}/1/reviews`, fields)).rejects.toMatchObject(
      refusal(422, { errors: [expect.stringContaining(reason)] }),
    );
  expect(github.pullRequests(SLUG)).toMatchObject([{ commits: 1, changed_files: 1, additions: 1, deletions: 0 }]);
  await refused({ event: "APPROVE" }, "your own pull request");
  await refused({ event: "COMMENT", comments: [NOTE, { ...NOTE, line: 2 }] }, "must be part of the diff");
  expect(github.reviews(SLUG, 1)).toEqual([]);
});

test("a rule blocks the merge until someone with write access approves the head", async () => {
  const { github, api, get, open } = await setUp();
  await open();
  github.requireReviews(SLUG, { dismissStale: true });
  expect(await get(`${REPO}/rules/branches/main`)).toMatchObject([
    { parameters: { required_approving_review_count: 1 } },
  ]);
  await expect(get(`${REPO}/branches/main/protection`)).rejects.toMatchObject(
    refusal(404, { message: "Branch not protected" }),
  );
  await github.approve(SLUG, 1);
  await github.pushCommit(SLUG, "topic", { "b.txt": "b" });
  await github.approve(SLUG, 1, { as: "stranger" });
  await expect(api(`PUT ${PULLS}/1/merge`)).rejects.toMatchObject({ status: 405 });

  github.requireReviews(SLUG, { via: "protection" });
  expect((await get(`${REPO}/branches/main`)).protected).toBe(true);
  expect(
    (await get(`${REPO}/branches/main/protection`)).required_pull_request_reviews.required_approving_review_count,
  ).toBe(1);
  await api(`POST ${PULLS}/1/requested_reviewers`, { reviewers: ["teammate"] });
  expect((await get(`${PULLS}/1`)).requested_reviewers).toMatchObject([{ login: "teammate" }]);
  expect((await get(`${PULLS}/1`)).mergeable_state).toBe("blocked");
  await github.approve(SLUG, 1);
  expect(await get(`${PULLS}/1`)).toMatchObject({ mergeable_state: "clean", requested_reviewers: [] });
});

test("issues share numbers and comments with pull requests, whose merge closes them", async () => {
  const { github, api, get, open, listen } = await setUp();
  await listen();
  await github.createIssue(SLUG, { title: "Broken" });
  await api(`POST ${REPO}/issues`, { title: "Related" });
  await open({ body: `Closes ${SLUG}#1, see #2` });
  await github.comment(SLUG, 1, "On the issue");
  const { id } = await github.comment(SLUG, 3, "On the pull request", { as: "stranger" });
  expect(github.deliveries.slice(3).map(({ payload }) => "pull_request" in payload.issue)).toEqual([false, true]);
  await github.editComment(SLUG, 3, id, "Edited");
  expect(await get(`${REPO}/issues/3/comments`)).toMatchObject([{ body: "Edited", author_association: "NONE" }]);
  expect(await get(`${REPO}/issues/comments`, { since: "2999-01-01T00:00:00Z" })).toEqual([]);
  await github.merge(SLUG, 3);
  expect(await get(`${REPO}/issues/1`)).toMatchObject({
    state: "closed",
    state_reason: "completed",
    closed_by: { login: "teammate" },
  });
  expect(await get(`${REPO}/issues`)).toMatchObject([{ number: 2 }]);
});
