export interface Tasks {
  list(): Promise<never[]>;
}

export interface TaskPoints {
  taskRunners: { spec: { description: string }; handler: object };
}
