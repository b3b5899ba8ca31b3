import { Body, Controller, Delete, Get, Param, Post, Put } from '@nestjs/common';
import { z } from 'zod';
import {
  type Connector,
  type ConnectorRequest,
  connectorRequestSchema,
  connectorSchema,
  idSchema,
  kafkaTopicSchema,
} from '#domain';
import {
  Database,
  createConnector,
  deleteConnector,
  listConnectors,
  listTopics,
  pauseConnector,
  replaceConnector,
} from '#storage';
import { Route, found } from '../../http/route.js';
import { ConnectorRunner } from './runner.js';

const Id = () => Param('id', { schema: idSchema });
const Settings = () => Body({ schema: connectorRequestSchema });
const ONE = { access: 'admin', answer: connectorSchema } as const;

@Controller('api/v1/connectors')
export class ConnectorsController {
  constructor(
    private readonly db: Database,
    private readonly runner: ConnectorRunner,
  ) {}

  @Post()
  @Route('Connect to a broker, or make a key for a web app', { ...ONE, status: 201 })
  async create(@Settings() request: ConnectorRequest): Promise<Connector> {
    return this.changed(await createConnector(this.db, request));
  }

  @Get()
  @Route('List connectors, with their status', {
    access: 'admin',
    answer: z.object({ connectors: z.array(connectorSchema) }),
  })
  async list() {
    return { connectors: await listConnectors(this.db) };
  }

  @Get(':id')
  @Route('Show a connector', ONE)
  async show(@Id() id: number): Promise<Connector> {
    return found((await listConnectors(this.db, id)).at(0), `connector ${id}`);
  }

  @Put(':id')
  @Route("Replace a connector's settings. It keeps its place, and any secret that is left out", ONE)
  async replace(@Id() id: number, @Settings() request: ConnectorRequest): Promise<Connector> {
    await replaceConnector(this.db, id, request);
    return this.changed(id);
  }

  @Post(':id/pause')
  @Route('Disconnect, keeping our place', ONE)
  async pause(@Id() id: number): Promise<Connector> {
    await pauseConnector(this.db, id, true);
    return this.changed(id);
  }

  @Post(':id/resume')
  @Route('Carry on from where a connector was paused', ONE)
  async resume(@Id() id: number): Promise<Connector> {
    await pauseConnector(this.db, id, false);
    return this.changed(id);
  }

  @Get(':id/topics')
  @Route('The Kafka topic of each metric published so far', {
    access: 'admin',
    answer: z.object({ topics: z.array(kafkaTopicSchema) }),
  })
  async topics(@Id() id: number) {
    const connector = await this.show(id);
    const { prefix = '' } = found(
      connector.type === 'kafka-out' && connector,
      `kafka-out connector ${id}`,
    );
    return { topics: await listTopics(this.db, prefix) };
  }

  @Delete(':id')
  @Route('Delete a connector. Its readings stay', { access: 'admin', status: 204 })
  async remove(@Id() id: number): Promise<void> {
    found(await deleteConnector(this.db, id), `connector ${id}`);
    this.runner.wake();
  }

  private changed(id: number): Promise<Connector> {
    this.runner.wake();
    return this.show(id);
  }
}
