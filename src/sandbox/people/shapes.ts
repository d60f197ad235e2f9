// The parts of GitHub's REST answers that tests, the demo and benchmarks read.

export interface UserData {
  login: string;
  type: string;
}

export interface LabelData {
  name: string;
  color: string;
  description: string | null;
}

export interface CommentData {
  id: number;
  node_id: string;
  body: string;
  user: UserData;
  html_url: string;
  created_at: string;
  updated_at: string;
}

export interface ReviewData extends Omit<CommentData, "created_at" | "updated_at"> {
  state: string;
  commit_id: string;
  submitted_at: string;
}

export interface IssueData extends Omit<CommentData, "body"> {
  number: number;
  title: string;
  body: string | null;
  state: "open" | "closed";
  labels: LabelData[];
  assignees: UserData[];
  milestone: { title: string } | null;
}

interface BranchData {
  ref: string;
  sha: string;
  repo: { full_name: string };
}

export interface PullData extends IssueData {
  head: BranchData;
  base: BranchData;
  draft: boolean;
  merged: boolean;
  mergeable: boolean | null;
  merge_commit_sha: string | null;
  changed_files: number;
  requested_reviewers: UserData[];
}

export interface JobData {
  id: number;
  name: string;
  status: string;
  conclusion: string | null;
  head_sha: string;
}

export interface CheckRunData extends JobData {
  external_id: string;
  details_url: string;
  app: { slug: string };
  output: { title: string | null; summary: string | null; text: string | null };
}

export interface RunData extends JobData {
  path: string;
  event: string;
  display_title: string;
  run_attempt: number;
}
