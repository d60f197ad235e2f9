import type { z } from "zod";
import type { Chronicle } from "../control/chronicle.ts";
import type { repoSettings } from "../control/schemas.ts";
import { Http, RequestFailed } from "./http.ts";
import type { CheckRunData, IssueData, JobData, LabelData, PullData, RunData } from "./shapes.ts";
import { IssueHandle, PullHandle } from "./threads.ts";

/** A file's new text or bytes, null to delete it, or one of the rarer changes. */
export type FileEdit =
  | string
  | Uint8Array
  | null
  | { symlink: string }
  | { from?: string; content?: string; mode?: "100644" | "100755" };

export type Files = Record<string, FileEdit>;

export interface CommitOptions {
  /** The default branch if not given. */
  branch?: string;
  /** Where a new branch starts: a branch or a commit. The default branch if not given. */
  from?: string;
  message?: string;
  /** Replaces the branch's last commit, and force-pushes. */
  amend?: boolean;
  /** Starts the branch again at `from`, and force-pushes. */
  force?: boolean;
  /** The author's and committer's date, which a pusher may set to anything. */
  date?: string;
}

export interface PullOptions extends Pick<CommitOptions, "message"> {
  /** Committed to the head branch first, if given. */
  files?: Files;
  /** The head branch; a new name if not given. */
  branch?: string;
  base?: string;
  title?: string;
  body?: string;
  draft?: boolean;
  /** Whether the branch is in the person's fork. By default, only if they cannot push here. */
  fork?: boolean;
}

interface TreeItem {
  path: string;
  mode: string;
  sha?: string | null;
  content?: string;
}

let branches = 0;

/** One repository, as one person or App sees and changes it. */
export class RepoHandle {
  readonly fullName: string;
  readonly login: string;
  readonly defaultBranch: string;
  readonly http: Http;

  constructor(url: string, fullName: string, login: string, defaultBranch = "main") {
    this.fullName = fullName;
    this.login = login;
    this.defaultBranch = defaultBranch;
    this.http = new Http(
      url,
      login.endsWith("[bot]") ? `app-${login.replace("[bot]", "")}` : `user-${login}`,
    );
  }

  /** The same repository for another person, or for another App as `name[bot]`. */
  as(login: string): RepoHandle {
    return new RepoHandle(this.http.url, this.fullName, login, this.defaultBranch);
  }

  /** Takes `METHOD /path` from this repository's REST root. */
  rest<T>(signature: string, body?: object): Promise<T> {
    return this.http.rest<T>(signature.replace(" ", ` /repos/${this.fullName}`), body);
  }

  list<T>(path: string, key?: string): Promise<T[]> {
    return this.http.list<T>(`/repos/${this.fullName}${path}`, key);
  }

  async configure(settings: z.input<typeof repoSettings>): Promise<void> {
    await this.http.send(`PATCH /_sandbox/repos/${this.fullName}`, settings);
  }

  chronicle(): Promise<Chronicle> {
    return this.http.send(`GET /_sandbox/repos/${this.fullName}/chronicle`);
  }

  async tip(branch = this.defaultBranch): Promise<string | undefined> {
    try {
      return (
        await this.rest<{ object: { sha: string } }>(
          `GET /git/ref/heads/${encodeURIComponent(branch)}`,
        )
      ).object.sha;
    } catch (error) {
      if (error instanceof RequestFailed && error.status === 404) return undefined;
      throw error;
    }
  }

  /** Creates the branch, or force-pushes it to this commit. */
  async setBranch(branch: string, sha: string): Promise<void> {
    await this.#push(branch, sha, (await this.tip(branch)) !== undefined, true);
  }

  /** Commits and pushes. Gives the new commit's id. */
  async commit(files: Files, options: CommitOptions = {}): Promise<string> {
    const {
      branch = this.defaultBranch,
      from = this.defaultBranch,
      message = "Change files",
      amend,
      force,
      date,
    } = options;
    const tip = await this.tip(branch);
    const start = tip && !force ? tip : /^[0-9a-f]{40}$/.test(from) ? from : await this.tip(from);
    if (!start && options.from) throw new Error(`${this.fullName} has no branch '${from}'`);
    const items = await Promise.all(
      Object.entries(files).map(([path, edit]) => this.#treeItems(path, edit, start)),
    );
    const tree = await this.rest<{ sha: string }>("POST /git/trees", {
      base_tree: start,
      tree: items.flat(),
    });
    const amended =
      amend && (await this.rest<{ parents: { sha: string }[] }>(`GET /git/commits/${start}`));
    const parents = amended ? amended.parents.map(({ sha }) => sha) : [start].filter(Boolean);
    const author = date && {
      name: this.login,
      email: `${this.login}@users.noreply.github.com`,
      date,
    };
    const { sha } = await this.rest<{ sha: string }>("POST /git/commits", {
      message,
      tree: tree.sha,
      parents,
      author,
    });
    await this.#push(branch, sha, tip !== undefined, amend || force);
    return sha;
  }

  /** Rebases the branch on a branch or a commit, and force-pushes. Gives the new head. */
  async rebase(branch: string, onto: string): Promise<string> {
    return (
      await this.http.send<{ sha: string }>(`POST /_sandbox/repos/${this.fullName}/rebase`, {
        branch,
        onto,
      })
    ).sha;
  }

  async read(path: string, ref = this.defaultBranch): Promise<string> {
    const { content } = await this.rest<{ content: string }>(
      `GET /contents/${encodeURIComponent(path)}?ref=${encodeURIComponent(ref)}`,
    );
    return Buffer.from(content, "base64").toString();
  }

  /** This person's fork, made if need be. */
  async fork(): Promise<RepoHandle> {
    return this.named((await this.rest<{ full_name: string }>("POST /forks")).full_name);
  }

  /** Another repository, for the same person. */
  named(fullName: string): RepoHandle {
    return new RepoHandle(this.http.url, fullName, this.login, this.defaultBranch);
  }

  async openPull(options: PullOptions): Promise<PullHandle> {
    const {
      files,
      branch = `change-${++branches}`,
      base = this.defaultBranch,
      title = `Merge ${branch}`,
      message = title,
      body,
      draft,
    } = options;
    const forked =
      options.fork ??
      !(await this.rest<{ permissions?: { push: boolean } }>("GET ").then(
        ({ permissions }) => permissions?.push ?? true,
      ));
    const source = forked ? await this.fork() : this;
    if (files)
      await source.commit(files, { branch, message, from: (await this.tip(base)) ?? base });
    const head = forked ? `${this.login}:${branch}` : branch;
    return this.pull(
      (await this.rest<PullData>("POST /pulls", { title, body, head, base, draft })).number,
    );
  }

  pull(number: number): PullHandle {
    return new PullHandle(this, number);
  }

  async openIssue(issue: {
    title: string;
    body?: string;
    labels?: string[];
  }): Promise<IssueHandle> {
    return this.issue((await this.rest<IssueData>("POST /issues", issue)).number);
  }

  issue(number: number): IssueHandle {
    return new IssueHandle(this, number);
  }

  createLabel(name: string, appearance: Partial<LabelData> = {}): Promise<LabelData> {
    return this.rest("POST /labels", { ...appearance, name });
  }

  labels(): Promise<LabelData[]> {
    return this.list("/labels");
  }

  async setStatus(
    sha: string,
    context: string,
    state: "error" | "failure" | "pending" | "success",
    description?: string,
  ): Promise<void> {
    await this.rest(`POST /statuses/${sha}`, { context, state, description });
  }

  /** Newest first. */
  checkRuns(ref: string, filter: "latest" | "all" = "latest"): Promise<CheckRunData[]> {
    return this.list(
      `/commits/${encodeURIComponent(ref)}/check-runs?filter=${filter}`,
      "check_runs",
    );
  }

  /** Newest first. */
  runs(
    filters: { head_sha?: string; event?: string; status?: string; branch?: string } = {},
  ): Promise<RunData[]> {
    return this.list(`/actions/runs?${new URLSearchParams(filters).toString()}`, "workflow_runs");
  }

  jobs(run: { id: number }): Promise<JobData[]> {
    return this.list(`/actions/runs/${run.id}/jobs`, "jobs");
  }

  async #push(branch: string, sha: string, exists: boolean, force = false): Promise<void> {
    if (exists)
      await this.rest(`PATCH /git/refs/heads/${encodeURIComponent(branch)}`, { sha, force });
    else await this.rest("POST /git/refs", { ref: `refs/heads/${branch}`, sha });
  }

  async #treeItems(path: string, edit: FileEdit, commit: string | undefined): Promise<TreeItem[]> {
    const plain = { path, mode: "100644" };
    if (edit === null) return [{ ...plain, sha: null }];
    if (typeof edit === "string") return [{ ...plain, content: edit }];
    if (ArrayBuffer.isView(edit)) {
      const blob = { content: Buffer.from(edit).toString("base64"), encoding: "base64" };
      return [{ ...plain, sha: (await this.rest<{ sha: string }>("POST /git/blobs", blob)).sha }];
    }
    if ("symlink" in edit) return [{ path, mode: "120000", content: edit.symlink }];
    const { from, content, mode = plain.mode } = edit;
    const source =
      content === undefined
        ? {
            sha: (
              await this.rest<{ sha: string }>(
                `GET /contents/${encodeURIComponent(from ?? path)}?ref=${commit}`,
              )
            ).sha,
          }
        : { content };
    return [...(from ? [{ ...plain, path: from, sha: null }] : []), { path, mode, ...source }];
  }
}
