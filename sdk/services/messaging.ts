export interface Messaging {
  receive(channel: string, inbound: object): Promise<void>;
}

export interface MessagingPoints {
  chatChannels: { spec: { description: string }; handler: object };
}
