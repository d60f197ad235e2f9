import { REACTIONS } from "../json/issues.ts";
import type { CommitOptions, Files, RepoHandle } from "./repository.ts";
import type {
  CheckRunData,
  CommentData,
  IssueData,
  LabelData,
  PullData,
  ReviewData,
  RunData,
} from "./shapes.ts";

/** What issues and pull requests share, as one person does it. */
export class IssueHandle {
  readonly repo: RepoHandle;
  readonly number: number;

  constructor(repo: RepoHandle, number: number) {
    this.repo = repo;
    this.number = number;
  }

  as(login: string): IssueHandle {
    return this.repo.as(login).issue(this.number);
  }

  get(): Promise<IssueData> {
    return this.repo.rest(`GET /issues/${this.number}`);
  }

  async edit(changes: { title?: string; body?: string; state?: "open" | "closed" }): Promise<void> {
    await this.repo.rest(`PATCH /issues/${this.number}`, changes);
  }

  close(): Promise<void> {
    return this.edit({ state: "closed" });
  }

  reopen(): Promise<void> {
    return this.edit({ state: "open" });
  }

  comment(body: string): Promise<CommentData> {
    return this.repo.rest(`POST /issues/${this.number}/comments`, { body });
  }

  editComment({ id }: { id: number }, body: string): Promise<CommentData> {
    return this.repo.rest(`PATCH /issues/comments/${id}`, { body });
  }

  deleteComment({ id }: { id: number }): Promise<void> {
    return this.repo.rest(`DELETE /issues/comments/${id}`);
  }

  comments(): Promise<CommentData[]> {
    return this.repo.list(`/issues/${this.number}/comments`);
  }

  /** The reactions to a comment, a review or an inline comment, as REST names them: `+1`, `eyes`. */
  async reactions({ node_id: id }: { node_id: string }): Promise<string[]> {
    const query =
      "query($id: ID!) { node(id: $id) { ... on Reactable { reactions(first: 100) { nodes { content } } } } }";
    const { node } = await this.repo.http.graphql<{
      node: { reactions: { nodes: { content: keyof typeof REACTIONS }[] } };
    }>(query, { id });
    return node.reactions.nodes.map(({ content }) => REACTIONS[content]);
  }

  async addLabels(...labels: string[]): Promise<void> {
    await this.repo.rest(`POST /issues/${this.number}/labels`, { labels });
  }

  async removeLabel(name: string): Promise<void> {
    await this.repo.rest(`DELETE /issues/${this.number}/labels/${encodeURIComponent(name)}`);
  }

  /** Sorted names. */
  async labels(): Promise<string[]> {
    return (await this.repo.list<LabelData>(`/issues/${this.number}/labels`))
      .map(({ name }) => name)
      .sort();
  }
}

export class PullHandle extends IssueHandle {
  override as(login: string): PullHandle {
    return this.repo.as(login).pull(this.number);
  }

  override get(): Promise<PullData> {
    return this.repo.rest(`GET /pulls/${this.number}`);
  }

  async head(): Promise<string> {
    return (await this.get()).head.sha;
  }

  /** Commits to the head branch, in its fork if it has one. `force` starts again from the base's tip. */
  async push(files: Files, options: Omit<CommitOptions, "branch"> = {}): Promise<string> {
    const { head, base } = await this.get();
    const from = options.from ?? (await this.repo.tip(base.ref));
    return this.repo
      .named(head.repo.full_name)
      .commit(files, { ...options, from, branch: head.ref });
  }

  /** Rebases on the base's tip and force-pushes. */
  async rebase(): Promise<string> {
    const { head, base } = await this.get();
    return this.repo
      .named(head.repo.full_name)
      .rebase(head.ref, (await this.repo.tip(base.ref)) ?? base.sha);
  }

  async retarget(base: string): Promise<void> {
    await this.repo.rest(`PATCH /pulls/${this.number}`, { base });
  }

  async setDraft(draft: boolean): Promise<void> {
    const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
    const { node_id: id } = await this.get();
    await this.repo.http.graphql(
      `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`,
      { id },
    );
  }

  review(
    event: "APPROVE" | "REQUEST_CHANGES" | "COMMENT",
    body = event === "APPROVE" ? "" : "See my notes.",
  ): Promise<ReviewData> {
    return this.repo.rest(`POST /pulls/${this.number}/reviews`, { event, body });
  }

  dismiss({ id }: { id: number }, message = "No longer applies."): Promise<ReviewData> {
    return this.repo.rest(`PUT /pulls/${this.number}/reviews/${id}/dismissals`, { message });
  }

  reviews(): Promise<ReviewData[]> {
    return this.repo.list(`/pulls/${this.number}/reviews`);
  }

  async commentInline(path: string, body: string, line = 1): Promise<CommentData> {
    return this.repo.rest(`POST /pulls/${this.number}/comments`, {
      path,
      body,
      line,
      commit_id: await this.head(),
    });
  }

  /** Gives the commit that the base now points at. */
  async merge(method: "merge" | "squash" | "rebase" = "merge"): Promise<string> {
    return (
      await this.repo.rest<{ sha: string }>(`PUT /pulls/${this.number}/merge`, {
        merge_method: method,
      })
    ).sha;
  }

  /** The latest check runs on the head, newest first. */
  async checkRuns(): Promise<CheckRunData[]> {
    return this.repo.checkRuns(await this.head());
  }

  async checkRun(name: string): Promise<CheckRunData | undefined> {
    return (await this.checkRuns()).find((run) => run.name === name);
  }

  /** The workflow runs on the head, newest first. */
  async runs(): Promise<RunData[]> {
    return this.repo.runs({ head_sha: await this.head() });
  }
}
