export interface Agents {
  types(): Promise<never[]>;
}

export interface AgentPoints {
  agentTypes: { spec: { description: string }; handler: never };
}
