// What the routes answer with, and so what the screen draws.
import type { Amount, CrewOutcome, OpenRequest, TaskStatus } from 'ffai-agent/sdk';

/** `waiting` is for a colleague's response, and `needs_member` for the member's answer. */
export type AgentState = 'working' | 'needs_member' | 'waiting' | 'idle' | 'stopped' | 'left' | 'failed';

export type CrewEnd = 'stopped' | 'budget' | 'quota' | 'not_allowed' | 'no_agents';

export interface AgentStatus {
  name: string;
  role: string;
  type: string;
  state: AgentState;
  isPlanning: boolean;
  /** Once it has been woken. */
  session?: string;
  request?: OpenRequest;
  task?: { id: string; title: string };
  spent: Required<Amount>;
}

export interface MailView {
  seq: number;
  at: string;
  from: string;
  to: string;
  text: string;
  kind?: string;
  request?: string;
  responseTo?: string;
  outcome?: CrewOutcome;
}

export interface CrewStatus {
  id: string;
  goal: string;
  ended?: CrewEnd;
  createdAt: string;
  budget: Amount & { tokens: number };
  spent: Required<Amount>;
  messages: { sent: number; most: number };
  tasks: Record<TaskStatus, number>;
  agents: AgentStatus[];
  /** Those that wait for a response. */
  requests: MailView[];
}
