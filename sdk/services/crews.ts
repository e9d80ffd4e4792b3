export interface CrewPoints {
  crewRequests: { spec: { description: string }; handler: object };
}
