// The API's bodies as the page reads them. `/openapi.json` has the full description.

type Rank = "A" | "B" | "C" | "D" | "F";
type Level = "junior" | "mid" | "senior";
type Language = "en" | "ko";
type AnswerState = "pending" | "completed" | "failed";
type Params = Record<string, string | number>;
type RoundKind = "technical" | "behavioural" | "design" | "coding";
type Grader = "model" | "local" | "terms";
type Child = Node | string | null | undefined | false;

interface Member {
  id: string;
  name: string;
  tokens: number;
  owner: boolean;
  has_password: boolean;
}

interface OpenLink {
  member: { id: string; name: string } | null;
}

interface Topics {
  topics: { id: string; name: string; languages: Language[]; kind: RoundKind; questions: number }[];
  model: boolean;
  grader: Grader;
}

interface Turn {
  n: number;
  number: number;
  question: string;
  question_id: string | null;
  writable: boolean;
  closed_at: string | null;
  answer: string | null;
  state: AnswerState | null;
  rank: Rank | null;
  graded_by: Grader | "member" | null;
  points: { text: string; made: boolean; quote: string | null }[];
  mistakes: Mistake[];
  doubts: Mistake[];
  feedback: string | null;
  strengths: string[] | null;
  gaps: string[] | null;
  strong_answer: string | null;
  error: string | null;
  error_reason: string | null;
  skipped: boolean;
  retake_of: number | null;
  follow_up_of: number | null;
}

interface Mistake {
  quote: string | null;
  correction: string;
}

interface Interview {
  id: string;
  topic: string;
  topic_name: string;
  title: string | null;
  kind: RoundKind;
  answer_seconds: number | null;
  exam: boolean;
  held: boolean;
  imported: boolean;
  in_order: boolean;
  review: boolean;
  remarks: Aside[];
  writings: Aside[];
  resume: string | null;
  job_description: string | null;
  questions: number;
  level: Level | null;
  language: Language;
  current: number | null;
  score: number;
  average: number | null;
  summary: string | null;
  started_at: string;
  turns: Turn[];
}

interface Interviews {
  interviews: Interview[];
  next: string | null;
}

interface Status {
  state: AnswerState;
  error: string | null;
  error_reason: string | null;
  queue_position: number | null;
}

interface Aside extends Status {
  n: number;
  turn: number;
  text: string | null;
  reply: string | null;
}

interface Review {
  due: number;
  questions: { topic_name: string; question: string; due_at: string }[];
}

interface InterviewReport {
  model: boolean;
  interview: Interview;
  graded: number;
  skipped: number;
  to_study: string[];
  to_retake: number[];
  parts: { name: string; rank: Rank | null }[];
  markup?: Markup;
}

/** The blocks of each text of a reply that has any Markdown. */
type Markup = Record<string, Block[]>;

type Block =
  | { type: "paragraph" | "heading"; spans: Span[] }
  | { type: "code"; text: string }
  | { type: "list"; items: { number: number | null; blocks: Block[] }[] }
  | { type: "rule" };

interface Span {
  text: string;
  bold: boolean;
  italic: boolean;
  code: boolean;
}

interface Progress {
  history: { id: string; topic_name: string; started_at: string; average: number }[];
  topics: { topic_name: string; interviews: number; recent_interviews: number; recent_graded: number; average: number }[];
  practise_next: object | null;
  weakest: string | null;
}

interface Assignment {
  id: string;
  name: string;
  questions: number;
  due_at: string;
  closed: boolean;
}

interface Standing {
  assignments: (Assignment & { finished: boolean; interview: string | null })[];
  streak: number;
  in_ranking: boolean;
  ranking: { name: string; good_answers: number; is_you: boolean }[];
}

interface ImportedTopic {
  id: string;
  name: string;
  questions: number;
  need_model: number;
}

interface Preview extends ImportedTopic {
  replaces: boolean;
  rows: { question: string; answer: string | null }[];
}

interface Activity {
  id: string;
  name: string;
  owner: boolean;
  tokens: number;
  practised_at: string | null;
  week_answers: number;
  finished: string[];
}

interface Missed {
  topic_name: string;
  question?: string;
  tried: number;
  missed: number;
}

interface Overview {
  members: Activity[];
  assignments: Assignment[];
  misses: { week: string | null; name: string; topics: Missed[]; questions: Missed[] }[];
  topics: ImportedTopic[];
}

interface Invitations {
  invitations: { id: string; people: number; tokens: number; expires_at: string }[];
}

interface Spent {
  calls: number;
  input_tokens: number;
  output_tokens: number;
}

interface BillLine extends Spent {
  name: string;
  cost: number | null;
}

interface Bill {
  terms: Record<string, number | null>;
  total: Spent;
  cost: number | null;
  is_spent: boolean;
  days: BillLine[];
  members: BillLine[];
}

interface Ledger {
  entries: { delta: number; reason: "grant" | "allowance" | "answer" | "remark" | "question"; at: string }[];
}

/**
 * A screen. `focus` takes the keyboard in place of the heading.
 * The browser's history keeps `title` for good, so it is never a member's own text.
 */
interface View {
  title: string;
  content: Child[];
  focus?: HTMLElement | null;
  scroll?: number;
}
